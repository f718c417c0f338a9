"""Dcea. `model.py` describes the method."""
