"""What the graph networks among the published models share, above the layers of `nn`."""
