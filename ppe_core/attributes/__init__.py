"""Everyday changes, each made along a fitted direction until the parser sees it arrive."""
