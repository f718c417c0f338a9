"""`ea-dgl review`: a local page for answering doubtful pairs and looking up entities."""
