"""The `split` stage: link files to training, validation and test links."""
