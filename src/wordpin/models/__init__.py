"""The word-level networks of the two papers, their file format, their training loop and Gibbs sampling."""
