"""The word-level writer: two GRUs that are trained from scratch. It is fast, and knows only its corpus's words."""
