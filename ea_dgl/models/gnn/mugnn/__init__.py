"""Mugnn. `model.py` describes the method."""
