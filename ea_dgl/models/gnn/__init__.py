"""The published graph neural networks. `parts` holds what they share."""
