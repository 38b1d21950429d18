"""What format 4 adds for members."""

# A withdrawn token leaves `members`. Its hash stays here, so that the audit log can say who tried it.
STEP = """
    CREATE TABLE issued_tokens (token_hash TEXT PRIMARY KEY, member TEXT NOT NULL) WITHOUT ROWID;
    INSERT OR IGNORE INTO issued_tokens SELECT token_hash, name FROM members WHERE token_hash NOTNULL;
"""
