"""The file formats: bytes in, columns out, and back."""
