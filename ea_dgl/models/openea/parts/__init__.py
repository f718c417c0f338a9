"""The parts of which the embedding approaches are composed. `network.py` puts them together."""
