"""What an analyst should know about a table before trusting a score from it."""
