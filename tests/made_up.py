"""Made-up studies for tests."""

from curator.model.study import About, Field, Part, Study


def part(accession="GSE1", fields=None, *, platform="GPL570", first=1, size=None, **about):
    """One platform's samples. `fields` has a list of cells, or one cell for all, by key."""
    fields = fields or {}
    size = size or next((len(c) for c in fields.values() if not isinstance(c, str)), 4)
    roles = {"title": "title", "description": "description", "platform_id": "platform"}
    built = [
        Field.of(
            key,
            [cells] * size if isinstance(cells, str) else map(str, cells),
            roles.get(key, "characteristic"),
        )
        for key, cells in ({"platform_id": platform} | fields).items()
    ]
    samples = [f"GSM{first + i}" for i in range(size)]
    return Part(accession, platform, "samples", "made up", About(**about), samples, built)


def study(fields=None, **more):
    return Study.of([part(fields=fields, **more)])
