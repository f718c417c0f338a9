"""The `report` stage: one offline page about a run."""
