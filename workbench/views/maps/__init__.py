"""What is shown of a map or of clusters: colours, drawings, tables, accounts and files."""
