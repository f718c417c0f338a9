"""What is done with a finished run: explaining, merging and publishing it."""
