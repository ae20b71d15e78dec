"""The one definition of a token, and the way from tokens back to text."""
