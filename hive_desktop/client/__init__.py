"""Finding, starting and calling the resident process, with the standard library alone."""
