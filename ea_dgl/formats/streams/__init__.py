"""Tables that may be larger than memory, and the few things that need all their rows."""
