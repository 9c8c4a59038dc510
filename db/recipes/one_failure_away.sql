-- Studies that fail one criterion and pass the others: candidates for a waiver.
SELECT accession, max(iif(result = 'fail', criterion, NULL)) AS fails
FROM study_verdicts
GROUP BY accession
HAVING sum(result = 'fail') = 1 AND sum(result = 'unknown') = 0
ORDER BY accession;
