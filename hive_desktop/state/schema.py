"""The tables of `state.db`. A released step never changes; a new version is a new step."""

MIGRATIONS = (
    """
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, tool TEXT NOT NULL, actor TEXT NOT NULL,
        member TEXT NOT NULL, subject TEXT NOT NULL, state TEXT NOT NULL
    );
    CREATE INDEX changes_unfinished ON changes (id) WHERE state = 'intent';
    CREATE TABLE edits (
        change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, path TEXT NOT NULL,
        before TEXT, after TEXT, mode INTEGER, queued INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (change_id, path)
    ) WITHOUT ROWID;
    CREATE INDEX edits_by_path ON edits (path, change_id);
    CREATE INDEX edits_queued ON edits (path) WHERE queued;
    CREATE TABLE copies (hash TEXT PRIMARY KEY, deflated BLOB NOT NULL);
    CREATE TABLE call_keys (
        key TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, at REAL NOT NULL, change_id INTEGER, result TEXT
    ) WITHOUT ROWID;

    CREATE TABLE lessons (
        project TEXT NOT NULL, heading TEXT NOT NULL, reinforcements INTEGER NOT NULL,
        confidence REAL NOT NULL, first_seen REAL NOT NULL, last_referenced REAL,
        PRIMARY KEY (project, heading)
    ) WITHOUT ROWID;
    CREATE TABLE usage (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, tool TEXT NOT NULL, actor TEXT NOT NULL,
        project TEXT NOT NULL, path TEXT NOT NULL, refused INTEGER NOT NULL, reply_lines INTEGER NOT NULL,
        saved_lines INTEGER NOT NULL, change_id INTEGER
    );
    CREATE TABLE spend (
        period TEXT NOT NULL, model TEXT NOT NULL, requests INTEGER NOT NULL, tokens INTEGER NOT NULL,
        cost_usd REAL NOT NULL, PRIMARY KEY (period, model)
    ) WITHOUT ROWID;
    CREATE TABLE trend (day TEXT PRIMARY KEY, figures TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE members (
        name TEXT PRIMARY KEY COLLATE NOCASE, team TEXT NOT NULL, profile TEXT NOT NULL, folders TEXT,
        token_hash TEXT UNIQUE, created_at REAL NOT NULL, expires_at REAL, revoked_at REAL
    );
    CREATE TABLE audit (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
        outcome TEXT NOT NULL, target TEXT NOT NULL, before_hash TEXT, after_hash TEXT, detail TEXT NOT NULL
    );
    CREATE TRIGGER audit_is_never_edited BEFORE UPDATE ON audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    CREATE TRIGGER audit_keeps_its_newest BEFORE DELETE ON audit
    WHEN OLD.id > (SELECT max(id) FROM audit) - 1000000
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    """,
)
