"""The vault on disk: safe paths, scopes, who may see what, reading and replacing files."""
