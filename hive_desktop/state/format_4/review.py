"""What format 4 adds for review."""

STEP = """
    CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, tool TEXT NOT NULL, actor TEXT NOT NULL,
        member TEXT NOT NULL, subject TEXT NOT NULL, connection TEXT NOT NULL, plan TEXT NOT NULL,
        first_id INTEGER, after_change INTEGER NOT NULL, after_rename INTEGER NOT NULL,
        state TEXT NOT NULL DEFAULT 'pending', decided_at REAL, replaced_by INTEGER,
        change_id INTEGER REFERENCES changes ON DELETE SET NULL, comment TEXT NOT NULL DEFAULT '',
        was_edited INTEGER NOT NULL DEFAULT 0, told_to TEXT
    );
    CREATE INDEX proposals_by_state ON proposals (state, actor, member);
    CREATE INDEX proposals_by_change ON proposals (change_id) WHERE change_id NOTNULL;
    CREATE INDEX proposals_replaced ON proposals (replaced_by) WHERE replaced_by NOTNULL;
    CREATE TABLE proposed_files (
        proposal_id INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE, path TEXT NOT NULL,
        mode INTEGER, keep_in_git INTEGER NOT NULL, may_join INTEGER NOT NULL, before BLOB, after BLOB,
        PRIMARY KEY (proposal_id, path)
    );
    ALTER TABLE call_keys ADD COLUMN proposal_id INTEGER;
"""
