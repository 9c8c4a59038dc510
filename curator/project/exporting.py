"""Manifests and reports."""

from curator.project.auditing import Auditing


class Exporting(Auditing):
    pass
