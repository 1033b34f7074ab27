"""Keeping a site running: its health, its failures and its leftovers."""
