"""From the probabilities of pairs to consistent clusters."""
