"""Serves a generator over HTTP, to programs and to the teachers' page."""
