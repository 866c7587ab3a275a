"""The verbs that Python, the command line and the app share."""
