"""Labels generated faces with several teachers, and trains the face parser on them."""
