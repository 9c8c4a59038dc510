"""Manifests and reports. `reader` loads a manifest, and needs no store."""
