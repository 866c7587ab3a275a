"""Preprocessing that is fitted inside the training fold."""
