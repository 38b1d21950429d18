"""Other programs' files on this computer: MCP host configs, Obsidian's vault list, autostart."""
