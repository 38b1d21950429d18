"""Three-way merges of a file's versions, for undo and for accepting a proposal."""
