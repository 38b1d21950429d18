"""`hive-mcp`: the relay between an MCP host's stdio and the resident process."""
