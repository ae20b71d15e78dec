"""Ways to serve a generator to other programs."""
