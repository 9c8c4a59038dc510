-- The search index. All but the saved searches can be computed again.

-- rowid is the study. The words are already plain; those between underscores stand for concepts.
CREATE VIRTUAL TABLE search_text USING fts5 (
    title, prose, fields, content = '', tokenize = "porter ascii tokenchars '_'"
);
INSERT INTO search_text (search_text, rank) VALUES ('rank', 'bm25(2.0, 0.7, 0.3)');

-- What `search_text` was given, as zlib-compressed JSON. FTS5 needs it again to remove a study.
CREATE TABLE search_documents (
    study INTEGER PRIMARY KEY REFERENCES studies,
    computed_from TEXT NOT NULL,
    document BLOB NOT NULL
);

-- The abbreviations that each study defines. `gist` is the same for variants of `phrase`.
CREATE TABLE search_abbreviations (
    study INTEGER NOT NULL REFERENCES studies,
    short TEXT NOT NULL,
    gist TEXT NOT NULL,
    phrase TEXT NOT NULL,
    PRIMARY KEY (study, short)
) WITHOUT ROWID;
CREATE INDEX search_abbreviations_by_short ON search_abbreviations (short);
CREATE INDEX search_abbreviations_by_gist ON search_abbreviations (gist);

-- What filters and facets read, such as the kind `drug` with the value `paclitaxel`.
CREATE TABLE search_labels (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    studies INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, value)
);
CREATE TABLE search_labelled (
    study INTEGER NOT NULL REFERENCES studies,
    label INTEGER NOT NULL REFERENCES search_labels,
    PRIMARY KEY (study, label)
) WITHOUT ROWID;
CREATE INDEX search_labelled_by_label ON search_labelled (label);
CREATE TRIGGER label_counted AFTER INSERT ON search_labelled
BEGIN UPDATE search_labels SET studies = studies + 1 WHERE id = new.label; END;
CREATE TRIGGER label_uncounted AFTER DELETE ON search_labelled
BEGIN UPDATE search_labels SET studies = studies - 1 WHERE id = old.label; END;

-- How many of a study's patients have each combination of cancer, drugs and outcomes.
CREATE TABLE search_groups (
    study INTEGER NOT NULL REFERENCES studies,
    labels TEXT NOT NULL, -- JSON: the labels' ids
    patients INTEGER NOT NULL,
    PRIMARY KEY (study, labels)
) WITHOUT ROWID;

CREATE INDEX standings_by_samples ON standings (samples);
CREATE INDEX standings_by_patients ON standings (patients);

-- What the queue has learnt. The points are part of the `promise` of a study that is still open.
CREATE TABLE search_leanings (
    study INTEGER PRIMARY KEY REFERENCES studies,
    points INTEGER NOT NULL
);

CREATE TABLE saved_searches (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    query TEXT NOT NULL
) WITHOUT ROWID;
