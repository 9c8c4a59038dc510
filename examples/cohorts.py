"""Summarise a manifest's cohorts with pandas: python cohorts.py MANIFEST"""

import sys

import curator

manifest = curator.load_manifest(sys.argv[1]).unsealed()  # a blind package has no outcomes

summary = manifest.patients.groupby("cohort").agg(
    patients=("sample", "size"),
    responders=("response", lambda response: response.sum(min_count=1)),
    median_age=("age_years", "median"),
)
print(manifest.cohorts.set_index("cohort")[["drugs", "endpoint"]].join(summary).to_string())

for cohort, patients in manifest.patients.groupby("cohort"):
    values = manifest.expression(cohort)  # None unless `curator fetch` ran before the export
    if values is not None:
        means = values.T.groupby(patients.set_index("sample")["response"]).mean()
        print(f"\n{cohort}: mean expression by response\n{means.T.head()}")
