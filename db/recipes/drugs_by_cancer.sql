-- How many studies have each cancer and drug, without duplicates and excluded studies.
SELECT cancer.value AS cancer, drug.value AS drug, count(*) AS studies
FROM study_list
JOIN study_labels AS cancer USING (accession)
JOIN study_labels AS drug USING (accession)
WHERE cancer.kind = 'cancer' AND drug.kind = 'drug' AND state NOT IN ('duplicate', 'excluded')
GROUP BY 1, 2
ORDER BY studies DESC, 1, 2;
