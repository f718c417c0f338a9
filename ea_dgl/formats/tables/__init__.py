"""Text, workbooks, Parquet and JSON to columns of text. `layouts` says what they mean."""
