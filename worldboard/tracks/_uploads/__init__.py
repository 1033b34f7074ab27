"""Reads uploaded archives and arrays in place, for the tracks that take a model's outputs."""
