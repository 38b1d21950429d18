"""What format 4 adds for folders."""

STEP = """
CREATE TABLE followed_folders (
    purpose TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (purpose, name)
);
"""
