"""AliNet. `model.py` describes the method."""
