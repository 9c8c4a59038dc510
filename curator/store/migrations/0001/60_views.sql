-- For people who read the store with SQL; docs/sql.md describes them. Only built-in functions.

CREATE VIEW study_list AS
SELECT accession, title, samples, patients, state, flagged, step, result, reason,
    size AS cohort_size, cancer, drugs, endpoint
FROM standings;

-- Each statement comes from the newest record that makes it, as in `curator show`.
CREATE VIEW study_texts AS
SELECT accession, place, text FROM (
    SELECT accession, said.key AS place, said.value AS text, row_number() OVER (
        PARTITION BY accession, said.key
        ORDER BY kind = 'listing', json_extract(about, '$.updated') DESC, kind != 'samples', name
    ) AS choice
    FROM studies JOIN parts ON study = studies.id, json_each(about) AS said
    WHERE said.key IN ('title', 'summary', 'design', 'protocols')
) WHERE choice = 1;

CREATE VIEW study_labels AS
SELECT accession, kind, value, CASE
    WHEN kind NOT IN ('cancer', 'drug', 'outcome', 'verdict') THEN NULL
    WHEN EXISTS (
        SELECT 1 FROM search_labels AS sure JOIN search_labelled AS held ON held.label = sure.id
        WHERE sure.kind = 'confirmed ' || own.kind AND sure.value = own.value
            AND held.study = studies.id
    ) THEN 'confirmed' ELSE 'suggested' END AS basis
FROM studies JOIN search_labelled ON study = studies.id JOIN search_labels AS own ON own.id = label
WHERE kind NOT GLOB 'confirmed *';

CREATE VIEW study_verdicts AS
SELECT accession, substr(value, 1, instr(value, '=') - 1) AS criterion,
    substr(value, instr(value, '=') + 1) AS result, basis
FROM study_labels WHERE kind = 'verdict';

CREATE VIEW study_fields AS
SELECT accession, parts.name AS part, key AS field, fields.name, role, unit, restricted,
    (SELECT count(*) FROM json_each(distinct_values) WHERE value != '') AS different_values
FROM studies JOIN parts ON study = studies.id JOIN fields ON part = parts.id;

CREATE VIEW sample_values AS
SELECT * FROM (
    SELECT accession, parts.name AS part,
        json_extract(samples, '$[' || code.key || ']') AS sample, fields.key AS field, role,
        json_extract(distinct_values, '$[' || code.value || ']') AS value, restricted
    FROM studies JOIN parts ON study = studies.id JOIN fields ON part = parts.id,
        json_each(codes) AS code
) WHERE value != '';

CREATE VIEW decision_log AS
SELECT id, json_extract(record, '$.time') AS time, author, accession, topic, subject,
    json_extract(record, '$.action') AS action, json_extract(record, '$.reason') AS reason,
    json_extract(record, '$.action') IS NOT NULL AND id NOT IN (
        SELECT old.value FROM decisions AS later, json_each(later.record, '$.supersedes') AS old
    ) AS in_force
FROM decisions;
