"""Experiments that play one agent under several conditions, on this machine."""
