"""The default aligner. `model.py` reads top to bottom; each step of a round has a file."""
