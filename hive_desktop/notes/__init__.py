"""Pure functions over Obsidian's Markdown. Nothing here touches a file."""
