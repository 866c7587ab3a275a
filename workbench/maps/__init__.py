"""Projections and clusters of patients."""
