"""What a report says: each function here gives the blocks of one section."""
