"""The word-level writer: trained from nothing, fast, and it knows only its corpus."""
