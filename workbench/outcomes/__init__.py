"""The kinds of outcome, a file each."""
