"""The dispatcher, and all that a feature is handed."""
