"""The Gibbs paper's comparison: its baselines, metrics and tables."""
