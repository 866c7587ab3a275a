"""What is to be compared, on which folds, and what came of it."""
