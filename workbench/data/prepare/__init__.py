"""Making one table of patients: one row a patient, joins, a codebook and derived columns."""
