"""Why two entities were or were not linked, worked out from a finished run."""
