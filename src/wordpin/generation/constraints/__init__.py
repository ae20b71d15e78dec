"""The constraints that a request can put on a sentence. They work on whole words, and know nothing of any writer.

Start with `base`, which has the interface, and `registry`, which lists every constraint.
"""
