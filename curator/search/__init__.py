"""Finding studies: the index, the query language and the order of hits."""
