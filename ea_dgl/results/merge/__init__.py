"""A finished run's sources as one: a record for each cluster, and the fused graph."""
