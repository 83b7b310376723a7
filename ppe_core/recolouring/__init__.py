"""Changes the colour of a part in the picture's own pixels, with no generator."""
