"""The region lock: finding where an edit belongs, and drawing it there alone."""
