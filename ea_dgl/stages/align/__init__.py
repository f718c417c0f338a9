"""The `align` stage: scores to ranked candidates, then matches."""
