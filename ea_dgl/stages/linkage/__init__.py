"""The steps of `resolve` that lie around its pairs: duplicates, pooling and clustering."""
