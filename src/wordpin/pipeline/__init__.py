"""What joins params.yaml and DVC to the library."""
