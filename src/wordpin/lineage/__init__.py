"""Records of where a result came from."""
