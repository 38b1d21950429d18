"""Reading, listing, writing and deleting notes."""
