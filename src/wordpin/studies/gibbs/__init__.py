"""The Gibbs study: the paper's sampler and its baselines, with their metrics and tables."""
