-- Each search of an archive, for the methods section. `finished` is NULL until its hits are settled.
CREATE TABLE searches (
    id INTEGER PRIMARY KEY,
    archive TEXT NOT NULL,
    query TEXT NOT NULL,
    filters TEXT NOT NULL,
    date TEXT NOT NULL,
    finished TEXT,
    error TEXT NOT NULL,
    warnings TEXT NOT NULL
);

CREATE TABLE search_hits (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    accession TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'waiting'
        CHECK (outcome IN ('waiting', 'added', 'updated', 'unchanged', 'left out', 'failed')),
    reason TEXT NOT NULL DEFAULT '',
    settled TEXT,
    PRIMARY KEY (search, accession)
) WITHOUT ROWID;

-- What a study looked like when it was last fetched whole: the archive's stamp, and the
-- checksum of each part by name.
CREATE TABLE harvested (
    study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    checksums TEXT NOT NULL
);
