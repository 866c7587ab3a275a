"""Where files may go and what they may replace, and the archive that studies and models are kept in."""
