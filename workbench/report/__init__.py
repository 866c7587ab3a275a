"""One document, written in several formats."""
