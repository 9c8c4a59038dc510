"""Pressing keys and reading the screen, and a made-up trial to do it on."""

from textual import events
from textual.keys import _character_to_key

from tests import made_up

SIZE = 120


def trial(accession="GSE1", more=None, *, first=1, size=SIZE, drug="epirubicin", **about):
    people = range(first, first + size)
    fields = {
        "title": [f"T{n}_P{n // 2}_{'good' if n % 4 else 'poor'}" for n in people],
        "patient id": [f"{accession}x{n}" for n in people],
        "tissue": "breast cancer tumor biopsy",
        "treatment": drug,
        "pathologic response": ["RD" if n % 5 else "pCR" for n in people],
        "overall survival (months)": [3 + n * 7 % 90 for n in people],
        "vital status": ["alive" if n % 3 else "dead" for n in people],
    }
    about = {
        "title": f"Made up: breast cancer treated with {drug}",
        "summary": f"Tumours of {size} patients with breast cancer were profiled before {drug}.",
        "organisms": ["Homo sapiens"],
    } | about
    return made_up.part(accession, fields | (more or {}), first=first, **about)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        """All at once, as a quick typist would. A list stands for text to type."""
        for given in keys:
            for key in given[0] if isinstance(given, list) else [given]:
                is_character = len(key) == 1
                name = _character_to_key(key) if is_character else key
                self.app.post_message(events.Key(name, key if is_character else None))
        for _ in range(3):
            await self.pilot.pause(0.005)

    async def wait(self):
        """For the background jobs."""
        await self.app.workers.wait_for_complete()
        await self.press()

    @property
    def lines(self):
        strips = self.app.screen._compositor.render_strips()
        return [strip.text for strip in strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def click(self, words, times=1):
        y, row = next((y, row) for y, row in enumerate(self.lines) if words in row)
        await self.pilot.click(offset=(row.index(words), y), times=times)
        await self.press()
