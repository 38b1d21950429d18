"""The `hive-desktop` command."""
