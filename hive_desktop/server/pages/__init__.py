"""The window: server-rendered pages over the operations."""
