"""Members and the audit log."""
