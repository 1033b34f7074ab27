"""Uploads that arrive in parts."""
