-- The log. It names studies by accession, so a decision may arrive before its study does.
CREATE TABLE decisions (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    accession TEXT NOT NULL,
    topic TEXT NOT NULL,
    subject TEXT NOT NULL,
    author TEXT NOT NULL,
    merged INTEGER NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX decisions_by_study ON decisions (accession);
CREATE INDEX decisions_by_author ON decisions (author);
CREATE INDEX decisions_by_other_study ON decisions (subject) WHERE topic = 'overlap';

CREATE TRIGGER decisions_stay BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER decisions_stay_as_made BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;

-- The fields that a curator's own mappings read, so that the next study can be offered them.
CREATE TABLE precedents (
    key TEXT NOT NULL,
    decision INTEGER NOT NULL REFERENCES decisions,
    PRIMARY KEY (key, decision)
) WITHOUT ROWID;
CREATE INDEX precedents_by_decision ON precedents (decision);
