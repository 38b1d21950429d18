"""The vault's health: its report, its checks and their fixes."""
