-- Finds the studies that a curator's mapping of a field may be offered to.
CREATE INDEX fields_by_key ON fields (key);

-- The number is `MOST_HOLDERS` in curator/store/curation/precedents.py.
DELETE FROM precedents WHERE (
    SELECT count(DISTINCT study) FROM fields JOIN parts ON id = part WHERE key = precedents.key
) > 250;
