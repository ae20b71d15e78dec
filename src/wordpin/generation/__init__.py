"""From a request to checked and ranked sentences with receipts; and the bundle that holds a generator."""
