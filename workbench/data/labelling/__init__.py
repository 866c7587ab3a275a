"""Codebooks as files and lines: what each says of a column, before it meets a table."""
