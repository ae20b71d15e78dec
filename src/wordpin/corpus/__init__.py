"""From raw files to encoded splits. Nothing here imports torch."""
