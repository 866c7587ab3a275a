"""Weka's folds, schemes and figures."""
