"""The two papers' experiments. Nothing that is served imports them."""
