"""MCP, REST, pages and events: presentations of the operations."""
