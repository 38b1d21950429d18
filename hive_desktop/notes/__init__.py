"""Pure functions over the text of notes. Nothing here touches a file."""
