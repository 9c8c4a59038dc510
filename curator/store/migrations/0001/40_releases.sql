-- GI50 releases. The setting `release` holds the id of the project's own.
CREATE TABLE releases (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,
    cell_lines TEXT NOT NULL -- JSON: [name, tissue] of each, numbered from 0
);

-- One row per compound and dose range.
CREATE TABLE gi50 (
    release INTEGER NOT NULL REFERENCES releases,
    nsc INTEGER,
    label TEXT NOT NULL,
    unit TEXT NOT NULL,
    dose_range REAL, -- log10 of the top dose
    trials INTEGER NOT NULL,
    experiments INTEGER NOT NULL,
    means BLOB NOT NULL -- little-endian int32 pairs: cell line, mean log10 GI50 in millionths
);
CREATE INDEX gi50_by_nsc ON gi50 (release, nsc);
CREATE INDEX gi50_by_label ON gi50 (release, label) WHERE label != '';
