"""Computes the shipped weights, and a user's own atlas. No edit needs this code."""
