"""Tables of patients: reading, writing and auditing them."""
