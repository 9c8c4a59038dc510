"""The selection as a document: what it says, its figures, and its two formats."""
