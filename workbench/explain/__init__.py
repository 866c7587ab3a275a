"""What a fitted model looks like inside, as tables."""
