"""OpenEA's embedding approaches. Each is a choice among the same `parts`."""
