"""Agea. `model.py` describes the method."""
