"""Defines what a token is, turns tokens back into text, and holds what wordpin knows about English words."""
