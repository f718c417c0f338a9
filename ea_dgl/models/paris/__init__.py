"""Paris. `model.py` describes the method."""
