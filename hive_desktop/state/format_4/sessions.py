"""What format 4 adds for sessions."""

STEP = """
    -- It takes over from changes.undoes, which has room for one id and is no longer written.
    CREATE TABLE undone (
        undo_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, change_id INTEGER NOT NULL,
        PRIMARY KEY (undo_id, change_id)
    ) WITHOUT ROWID;
    CREATE INDEX undone_by_change ON undone (change_id);
    INSERT INTO undone SELECT id, undoes FROM changes WHERE undoes NOTNULL;
    DROP INDEX changes_undoing;

    ALTER TABLE changes ADD COLUMN combined_folders TEXT;
    ALTER TABLE edits ADD COLUMN before_saved_at REAL;
    ALTER TABLE edits ADD COLUMN restored_from TEXT;
    CREATE INDEX edits_restored ON edits (restored_from) WHERE restored_from NOTNULL;

    ALTER TABLE usage ADD COLUMN proposal_id INTEGER;
"""
