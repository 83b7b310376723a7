"""Face recognisers, which say whether an edit kept the person."""
