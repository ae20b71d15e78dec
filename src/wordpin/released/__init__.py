"""The rules of earlier releases, kept so that their receipts replay. Only `wordpin replay` uses them."""
