"""What agents did, and undoing it."""
