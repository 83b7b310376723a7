"""Predict, Prevent and Evaluate (Xu et al., arXiv 2111.13333)."""
