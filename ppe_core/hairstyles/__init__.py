"""A cut or a hat, taken from faces that have it and laid over the picture."""
