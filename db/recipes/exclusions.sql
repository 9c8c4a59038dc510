-- The exclusions in force, for a flow diagram or an appendix.
SELECT accession, reason, author, time
FROM decision_log
WHERE in_force AND topic = 'study' AND NOT json_extract(action, '$.include')
ORDER BY accession;
