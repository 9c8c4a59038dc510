-- Studies of 80 or more patients with a platinum drug and survival, and whether the drug is confirmed.
SELECT accession, patients, drug.basis, title
FROM study_list
JOIN study_labels AS drug USING (accession)
JOIN study_labels AS outcome USING (accession)
WHERE patients >= 80
    AND drug.kind = 'drug' AND drug.value = 'class:platinum'
    AND outcome.kind = 'outcome' AND outcome.value = 'survival'
ORDER BY patients DESC, accession;
