"""Runs pretrained models: their files, a batched runtime for causal models, and the critic."""
