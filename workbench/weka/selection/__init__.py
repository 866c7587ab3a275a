"""Weka's attribute selection: evaluators, which score predictors, and searches, which choose by those scores."""
