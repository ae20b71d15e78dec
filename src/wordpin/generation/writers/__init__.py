"""What drafts sentences. Every writer stands behind the interface in `base`."""
