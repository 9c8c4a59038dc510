"""Raw fields and prose to suggested mappings. The vocabularies are the files in `data`."""
