"""The numerical work that learners share."""
