"""Glasses, earrings and eye makeup of a named kind, drawn from the face's landmarks."""
