"""The generator that the pipeline ends in: its bundle, its requests and its text."""
