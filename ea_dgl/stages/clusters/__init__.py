"""The stages of `resolve` that follow the matching: ids, questions and metrics."""
