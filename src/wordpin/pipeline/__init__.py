"""Runs the library as a DVC pipeline and as Prefect flows, with the settings in params.yaml."""
