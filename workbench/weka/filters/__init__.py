"""Weka's filters. Each is a step for any learner, and can stand inside FilteredClassifier."""
