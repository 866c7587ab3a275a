"""Preparing the table on the Data page: a file for each kind of change."""
