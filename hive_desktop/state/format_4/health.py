"""What format 4 adds for health."""

STEP = """
CREATE TABLE dismissals (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, path TEXT NOT NULL, subject TEXT NOT NULL,
    after_change INTEGER NOT NULL, after_rename INTEGER NOT NULL
);
"""
