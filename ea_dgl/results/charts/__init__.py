"""Charts for the report, the leaderboard and the Prefect UI."""
