"""The user's computer outside the vault: MCP hosts, Obsidian's vault list, login items and toolkits."""
