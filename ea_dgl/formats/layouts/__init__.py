"""What a table means: records, edges, or one of several tables with keys."""
