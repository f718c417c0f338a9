"""`pairgraph` on one source against itself, to find its duplicates."""
