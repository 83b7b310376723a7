"""The share of edits that a person would keep, by the labels of a model that sees only sheets."""
