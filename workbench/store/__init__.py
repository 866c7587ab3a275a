"""Saved studies, history and models."""
