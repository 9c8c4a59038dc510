-- What each column gave when it was last seen confirmed, so that a stale one can show what changed.
-- `action` is a digest of the decision's action, and `cells` a JSON object of values by sample.
CREATE TABLE confirmed_values (
    study INTEGER NOT NULL REFERENCES studies,
    name TEXT NOT NULL,
    action TEXT NOT NULL,
    restricted INTEGER NOT NULL,
    cells TEXT NOT NULL,
    PRIMARY KEY (study, name)
);

-- The cohorts that an export took when each study was last judged, so that a loss is announced.
CREATE TABLE qualified_cohorts (
    study INTEGER NOT NULL REFERENCES studies,
    cohort TEXT NOT NULL,
    patients INTEGER NOT NULL,
    PRIMARY KEY (study, cohort)
) WITHOUT ROWID;
