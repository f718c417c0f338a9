"""Text as numbers. Each kind of feature is a module with one `build` function."""
