-- Store format 2. Generated from curator/store/migrations.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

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

CREATE TABLE precedents (
    key TEXT NOT NULL,
    decision INTEGER NOT NULL REFERENCES decisions,
    PRIMARY KEY (key, decision)
) WITHOUT ROWID;

CREATE INDEX precedents_by_decision ON precedents (decision);

CREATE TABLE pending (
    study INTEGER PRIMARY KEY REFERENCES studies,
    depth INTEGER NOT NULL
);

CREATE INDEX pending_in_order ON pending (depth DESC, study);

CREATE TABLE suggestions (
    study INTEGER PRIMARY KEY REFERENCES studies,
    computed_from TEXT NOT NULL,
    records TEXT NOT NULL
);

CREATE TABLE clues (
    clue INTEGER NOT NULL,
    study INTEGER NOT NULL,
    PRIMARY KEY (clue, study)
) WITHOUT ROWID;

CREATE TABLE overlaps (
    a TEXT NOT NULL REFERENCES studies (accession),
    b TEXT NOT NULL REFERENCES studies (accession),
    kind TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (a, b, kind)
);

CREATE INDEX overlaps_by_b ON overlaps (b);

CREATE TABLE standings (
    study INTEGER PRIMARY KEY REFERENCES studies,
    accession TEXT NOT NULL,
    samples INTEGER NOT NULL,
    patients INTEGER,
    size INTEGER NOT NULL,
    cancer TEXT NOT NULL,
    drugs TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    state TEXT NOT NULL,
    flagged INTEGER NOT NULL,
    promise INTEGER NOT NULL,
    step TEXT NOT NULL,
    result TEXT NOT NULL,
    verdicts TEXT NOT NULL,
    reason TEXT NOT NULL,
    title TEXT NOT NULL
, disease TEXT NOT NULL DEFAULT '', waived TEXT NOT NULL DEFAULT '');

CREATE INDEX standings_in_order ON standings (promise DESC, study);

CREATE INDEX standings_by_state ON standings (state, promise DESC, study);

CREATE TABLE tallies (
    step TEXT NOT NULL,
    result TEXT NOT NULL,
    state TEXT NOT NULL,
    studies INTEGER NOT NULL,
    PRIMARY KEY (step, result, state)
) WITHOUT ROWID;

CREATE TRIGGER standing_counted AFTER INSERT ON standings BEGIN
    INSERT INTO tallies VALUES (new.step, new.result, new.state, 1)
    ON CONFLICT DO UPDATE SET studies = studies + 1;
END;

CREATE TRIGGER standing_uncounted AFTER DELETE ON standings BEGIN
    UPDATE tallies SET studies = studies - 1
    WHERE (step, result, state) = (old.step, old.result, old.state);
END;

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

CREATE TABLE harvested (
    study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    checksums TEXT NOT NULL
);

CREATE TABLE releases (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,
    cell_lines TEXT NOT NULL -- JSON: [name, tissue] of each, numbered from 0
);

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

CREATE VIRTUAL TABLE search_text USING fts5 (
    title, prose, fields, content = '', tokenize = "porter ascii tokenchars '_'"
);

CREATE TABLE search_documents (
    study INTEGER PRIMARY KEY REFERENCES studies,
    computed_from TEXT NOT NULL,
    document BLOB NOT NULL
);

CREATE TABLE search_abbreviations (
    study INTEGER NOT NULL REFERENCES studies,
    short TEXT NOT NULL,
    gist TEXT NOT NULL,
    phrase TEXT NOT NULL,
    PRIMARY KEY (study, short)
) WITHOUT ROWID;

CREATE INDEX search_abbreviations_by_short ON search_abbreviations (short);

CREATE INDEX search_abbreviations_by_gist ON search_abbreviations (gist);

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

CREATE TABLE search_groups (
    study INTEGER NOT NULL REFERENCES studies,
    labels TEXT NOT NULL, -- JSON: the labels' ids
    patients INTEGER NOT NULL,
    PRIMARY KEY (study, labels)
) WITHOUT ROWID;

CREATE INDEX standings_by_samples ON standings (samples);

CREATE INDEX standings_by_patients ON standings (patients);

CREATE TABLE search_leanings (
    study INTEGER PRIMARY KEY REFERENCES studies,
    points INTEGER NOT NULL
);

CREATE TABLE saved_searches (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    query TEXT NOT NULL
) WITHOUT ROWID;

CREATE VIEW study_texts AS
SELECT accession, place, text FROM (
    SELECT accession, said.key AS place, said.value AS text, row_number() OVER (
        PARTITION BY accession, said.key
        ORDER BY kind = 'listing', json_extract(about, '$.updated') DESC, kind != 'samples', name
    ) AS choice
    FROM studies JOIN parts ON study = studies.id, json_each(about) AS said
    WHERE said.key IN ('title', 'summary', 'design', 'protocols')
) WHERE choice = 1;

CREATE VIEW study_fields AS
SELECT accession, parts.name AS part, key AS field, fields.name, role, unit, restricted,
    (SELECT count(*) FROM json_each(distinct_values) WHERE value != '') AS different_values
FROM studies JOIN parts ON study = studies.id JOIN fields ON part = parts.id;

CREATE TABLE passages (
    part INTEGER NOT NULL REFERENCES parts ON DELETE CASCADE,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    scope TEXT NOT NULL,
    restricted INTEGER NOT NULL
);

CREATE INDEX passages_by_part ON passages (part);

CREATE TABLE papers (
    part INTEGER PRIMARY KEY REFERENCES parts ON DELETE CASCADE,
    record TEXT NOT NULL
);

CREATE TABLE attachments (
    part INTEGER PRIMARY KEY REFERENCES parts ON DELETE CASCADE,
    record TEXT NOT NULL
);

CREATE TABLE outside_suggestions (
    accession TEXT NOT NULL,
    column_name TEXT NOT NULL,
    author TEXT NOT NULL,
    offer TEXT NOT NULL,
    PRIMARY KEY (accession, column_name, author)
) WITHOUT ROWID;

CREATE TABLE confirmed_values (
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    action TEXT NOT NULL,
    restricted INTEGER NOT NULL,
    cells TEXT NOT NULL,
    PRIMARY KEY (study, name)
);

CREATE TABLE qualified_cohorts (
    study INTEGER NOT NULL REFERENCES studies,
    cohort TEXT NOT NULL,
    patients INTEGER NOT NULL,
    PRIMARY KEY (study, cohort)
) WITHOUT ROWID;

CREATE TABLE finished (
    accession TEXT PRIMARY KEY,
    rules INTEGER NOT NULL,
    record TEXT NOT NULL
);

CREATE TRIGGER reopened_by_decision AFTER INSERT ON decisions
WHEN new.topic NOT IN ('note', 'flag', 'assignment', 'finding') BEGIN
    DELETE FROM finished WHERE accession IN (
        SELECT new.accession UNION ALL SELECT new.subject WHERE new.topic = 'overlap'
        UNION ALL SELECT iif(a = new.accession, b, a) FROM overlaps
        WHERE a = new.accession OR b = new.accession
    );
END;

CREATE TRIGGER reopened_by_erasing AFTER DELETE ON decisions BEGIN
    DELETE FROM finished WHERE accession = old.accession;
END;

CREATE TRIGGER reopened_by_new_part AFTER INSERT ON parts
WHEN new.kind NOT IN ('text', 'listing') BEGIN
    DELETE FROM finished WHERE accession IN (
        SELECT accession FROM studies WHERE id = new.study
        UNION ALL SELECT iif(a = accession, b, a) FROM studies
        JOIN overlaps ON a = accession OR b = accession WHERE id = new.study
    );
END;

CREATE TRIGGER reopened_by_lost_part AFTER DELETE ON parts
WHEN old.kind NOT IN ('text', 'listing') BEGIN
    DELETE FROM finished WHERE accession IN (
        SELECT accession FROM studies WHERE id = old.study
        UNION ALL SELECT iif(a = accession, b, a) FROM studies
        JOIN overlaps ON a = accession OR b = accession WHERE id = old.study
    );
END;

CREATE TRIGGER reopened_by_setting BEFORE INSERT ON settings
WHEN new.name IN ('protocol', 'release')
    AND new.value IS NOT (SELECT value FROM settings WHERE name = new.name) BEGIN
    INSERT INTO pending SELECT id, 1 FROM finished JOIN studies USING (accession)
    WHERE id NOT IN (SELECT study FROM pending);
    DELETE FROM finished;
END;

CREATE TABLE withheld (
    accession TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('prose', 'column', 'decision')),
    name TEXT NOT NULL,
    PRIMARY KEY (accession, kind, name)
) WITHOUT ROWID;

CREATE TRIGGER decisions_stay_as_made BEFORE UPDATE ON decisions
WHEN json_extract(old.record, '$.lock') IS NULL
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;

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

CREATE TABLE taught_wordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    wording TEXT NOT NULL,
    value TEXT NOT NULL
);

CREATE INDEX taught_wordings_by_study ON taught_wordings (study);

CREATE INDEX fields_by_key ON fields (key);

CREATE TABLE drugs_at_stake (
    study INTEGER NOT NULL REFERENCES studies,
    drug TEXT NOT NULL,
    PRIMARY KEY (study, drug)
) WITHOUT ROWID;

CREATE TABLE dates_added (
    study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE,
    day TEXT NOT NULL -- in UTC
);

CREATE INDEX dates_added_by_day ON dates_added (day);

CREATE TRIGGER study_added AFTER INSERT ON parts
WHEN new.study NOT IN (SELECT study FROM dates_added)
BEGIN INSERT INTO dates_added VALUES (new.study, substr(new.stored, 1, 10)); END;

CREATE VIEW study_list AS
SELECT accession, title, samples, patients, state, flagged, step, result,
    iif((accession, 'prose', '') IN withheld AND reason != '',
        'withheld: may quote a restricted table', reason) AS reason,
    size AS cohort_size,
    iif((accession, 'column', 'cancer') IN withheld, '', cancer) AS cancer,
    iif((accession, 'column', 'drugs') IN withheld, '', drugs) AS drugs,
    endpoint
FROM standings;

CREATE VIEW study_labels AS
SELECT accession, kind, value, CASE
    WHEN kind IN (
        'archive', 'platform', 'organism', 'type', 'date', 'year', 'state', 'flagged', 'included',
        'assigned', 'waived', 'regimen', 'possible patients'
    ) THEN NULL
    WHEN EXISTS (
        SELECT 1 FROM search_labels AS sure JOIN search_labelled AS held ON held.label = sure.id
        WHERE sure.kind = 'confirmed ' || own.kind AND sure.value = own.value
            AND held.study = studies.id
    ) THEN 'confirmed' ELSE 'suggested' END AS basis
FROM studies JOIN search_labelled ON study = studies.id JOIN search_labels AS own ON own.id = label
WHERE kind NOT GLOB 'confirmed *'
    AND (accession, 'column', iif(kind IN ('drug', 'regimen'), 'drugs', kind)) NOT IN withheld;

CREATE VIEW study_verdicts AS
SELECT accession, criterion, result, basis, EXISTS (
    SELECT 1 FROM study_labels AS own
    WHERE own.accession = judged.accession AND kind = 'waived' AND value = criterion
) AS waived
FROM (
    SELECT accession, substr(value, 1, instr(value, '=') - 1) AS criterion,
        substr(value, instr(value, '=') + 1) AS result, basis
    FROM study_labels WHERE kind = 'verdict'
) AS judged;

CREATE VIEW sample_values AS
SELECT * FROM (
    SELECT accession, parts.name AS part,
        json_extract(samples, '$[' || code.key || ']') AS sample, fields.key AS field, role,
        json_extract(distinct_values, '$[' || code.value || ']') AS value, restricted
    FROM studies JOIN parts ON study = studies.id JOIN fields ON part = parts.id,
        json_each(codes) AS code
    WHERE NOT restricted
) WHERE value != '';

CREATE VIEW decision_log AS
SELECT id, time, author, accession, topic, subject,
    iif(closed, json_remove(action, '$.mapping', '$.digest', '$.value', '$.values', '$.cohort.where'),
        action) AS action,
    iif(closed AND reason NOTNULL, 'withheld: may quote a restricted table', reason) AS reason,
    action NOTNULL AND id NOT IN (
        SELECT old.value FROM decisions AS later, json_each(later.record, '$.supersedes') AS old
    ) AS in_force
FROM (
    SELECT id, json_extract(record, '$.time') AS time, author, accession, topic, subject,
        json_extract(record, '$.action') AS action, json_extract(record, '$.reason') AS reason,
        (accession, 'decision', id) IN withheld OR (
            coalesce(json_extract(record, '$.restricted'), json_extract(record, '$.quoting')) NOTNULL
            AND accession IN (SELECT accession FROM studies JOIN pending ON study = studies.id)
        ) AS closed
    FROM decisions
);
