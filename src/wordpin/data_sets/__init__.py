"""Labelled sentences to train on: what is asked for, which rows are kept, and the card that describes them."""
