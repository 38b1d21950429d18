"""What format 4 adds for review."""

STEP = """
    CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, decided_at REAL,
        change_id INTEGER REFERENCES changes ON DELETE SET NULL
    );
    CREATE INDEX proposals_by_change ON proposals (change_id) WHERE change_id NOTNULL;
"""
