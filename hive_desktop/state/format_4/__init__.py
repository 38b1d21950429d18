"""The step to format 4, by topic."""
