"""Fetches a source, and reads its files into documents."""
