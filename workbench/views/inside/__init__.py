"""The views of one fitted model, a file each."""
