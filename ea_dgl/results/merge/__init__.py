"""`ea-dgl merge`: a finished run's two graphs as one."""
