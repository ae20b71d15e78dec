"""The records of where a result came from: manifests, locks, versions, removals and signatures."""
