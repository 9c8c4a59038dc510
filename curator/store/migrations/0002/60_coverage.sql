-- Each study against each variable that it has, written whenever the study is judged. `record` is
-- the whole row as JSON, and `open_texts` a list of the texts that it could be taught. Neither
-- quotes a restricted table.
CREATE TABLE coverage (
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    is_candidate INTEGER NOT NULL,
    state TEXT NOT NULL,
    is_sure INTEGER NOT NULL,
    open_texts TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (study, name)
) WITHOUT ROWID;
CREATE INDEX coverage_in_order ON coverage (name, is_candidate DESC, study, state, is_sure);

-- The rows that curators added to value tables. Codes, such as 1 or yes, are left out.
CREATE TABLE taught_wordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    wording TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX taught_wordings_by_study ON taught_wordings (study);
