"""Changes of shape and pose, made by moving the picture's own pixels."""
