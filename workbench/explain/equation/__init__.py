"""A regression written out in the file's own units."""
