"""Reproduces the experiments of the Coupled-RNN and Gibbs papers. Nothing that is served imports this package."""
