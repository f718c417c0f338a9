"""`ea-dgl match`: new entities against a finished run, with no training."""
