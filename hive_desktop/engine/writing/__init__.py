"""The one write path: drafts, the writer, and recovery after a crash."""
