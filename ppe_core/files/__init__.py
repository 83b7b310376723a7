"""Where models come from, and every file format that is read or written."""
