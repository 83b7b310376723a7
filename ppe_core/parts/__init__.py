"""Which pixel is what, and which parts a change belongs to."""
