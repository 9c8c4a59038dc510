-- How submitters write a response. Fields that may not be passed on are left out.
SELECT field, value, count(DISTINCT accession) AS studies, count(*) AS samples
FROM sample_values
WHERE (field LIKE '%respon%' OR field LIKE '%pcr%') AND NOT restricted
GROUP BY field, value
ORDER BY studies DESC, samples DESC, field, value;
