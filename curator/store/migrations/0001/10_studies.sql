CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- What the archives say. A study is the union of its parts; lists and records are JSON.
CREATE TABLE studies (
    id INTEGER PRIMARY KEY,
    accession TEXT NOT NULL UNIQUE
);

CREATE TABLE parts (
    id INTEGER PRIMARY KEY,
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    checksum TEXT NOT NULL,
    stored TEXT NOT NULL,
    about TEXT NOT NULL,
    samples TEXT NOT NULL,
    UNIQUE (study, name)
);

-- codes[i] is the index in distinct_values of the value that the part's i-th sample has.
CREATE TABLE fields (
    part INTEGER NOT NULL REFERENCES parts ON DELETE CASCADE,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    channel INTEGER NOT NULL,
    unit TEXT NOT NULL,
    restricted INTEGER NOT NULL,
    distinct_values TEXT NOT NULL,
    codes TEXT NOT NULL
);
CREATE INDEX fields_by_part ON fields (part);
