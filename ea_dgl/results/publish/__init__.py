"""Moving a finished run into the user's output folder."""
