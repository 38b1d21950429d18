"""MCP, REST and pages: presentations of the operations."""
