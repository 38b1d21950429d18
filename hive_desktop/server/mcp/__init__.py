"""The operations as an MCP server, over a launcher's socket or HTTP."""
