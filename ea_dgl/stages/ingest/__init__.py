"""The `ingest` stage: the user's graph files to Parquet tables."""
