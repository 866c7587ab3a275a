"""Scores, intervals, tests and curves: a Result in, tables out."""
