"""Decoders: from a model's scores to links."""
