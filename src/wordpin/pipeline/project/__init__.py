"""Creates a project's files, and upgrades them."""
