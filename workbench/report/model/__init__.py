"""The report of one saved model. All of it comes from the model's file."""
