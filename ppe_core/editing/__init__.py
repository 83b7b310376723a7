"""From a face and its steps to a result, and from a result to files."""
