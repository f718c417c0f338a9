"""A result against the test links: the metrics, and OpenEA's analyses of them."""
