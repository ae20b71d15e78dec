"""Turns a request into checked and ranked sentences with receipts, and defines the bundle that stores a generator.

Start with `service`. It parses a `request` into `constraints`, and runs a `search` over the drafts of one of the
`writers`.
"""
