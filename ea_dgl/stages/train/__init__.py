"""The `train` stage: runs a model, and stores what it learned."""
