-- Everything here is computed from studies, decisions and settings, and can be computed again.

-- Studies whose rows below are out of date. `depth` is 2 if a study's values changed, 1 if
-- only decisions on it did, and 0 if only a related study changed.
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

-- Clues that two studies may be related: GSM numbers, and negative hashes of anything else.
CREATE TABLE clues (
    clue INTEGER NOT NULL,
    study INTEGER NOT NULL,
    PRIMARY KEY (clue, study)
) WITHOUT ROWID;

-- As found, before any decision. Rows of the kind `expression` come only from `fetch`.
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
);
CREATE INDEX standings_in_order ON standings (promise DESC, study);
CREATE INDEX standings_by_state ON standings (state, promise DESC, study);

-- Counts of standings, so that the funnel costs the same whatever the number of studies.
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
