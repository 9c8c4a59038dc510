"""Draw docs/screenshot.svg from the demo: python -m benchmarks.screenshot."""

import asyncio
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import curator
from curator.demo.build import build
from curator.project import Project
from curator.tui.app import CuratorApp

TARGET = Path(__file__).parents[1] / "docs" / "screenshot.svg"


async def picture(project: Project) -> str:
    """The outcome step of a study with survival times."""
    app = CuratorApp(project, "GSE9900006")
    async with app.run_test(size=(136, 39)) as pilot:
        await pilot.press("enter", "enter", "enter")
        await pilot.pause()
        svg = app.export_screenshot()
    # The picture should load no font from the web, and keep its spaces in any viewer.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code", "Menlo, DejaVu Sans Mono, Consolas")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main() -> None:
    with TemporaryDirectory() as folder, curator.open(Path(folder, "demo.db")) as project:
        build(project)
        TARGET.write_text(asyncio.run(picture(project)), encoding="utf-8")


if __name__ == "__main__":
    main()
