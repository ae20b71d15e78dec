"""Reads teachers' word lists, and makes gap-fill exercises and Anki decks."""
