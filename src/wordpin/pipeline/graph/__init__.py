"""The definition of the DVC graph: its stages, their scripts, and the text of dvc.yaml."""
