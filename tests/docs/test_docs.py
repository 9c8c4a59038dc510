"""The manual's `sh` and `python` blocks are run, page by page, in a folder that has the demo.

A `text` block shows some of their output, so each of its lines but `...` must be printed.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curator.cli import main

ROOT = Path(__file__).parents[2]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in sorted(ROOT.glob("docs/**/*.md"))
}


def blocks(text, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))


@pytest.mark.parametrize("page", [n for n, text in PAGES.items() if blocks(text, "(?:sh|python)")])
def test_the_examples_run(page, demo_file, tmp_path):
    shutil.copy(demo_file, tmp_path)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for command in (
        ["bash", "-euxo", "pipefail", "-c", blocks(PAGES[page], "sh")],
        [sys.executable, "-c", blocks(PAGES[page], "python")],
    ):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-2000:]
        printed += done.stdout + done.stderr
    shown = [" ".join(line.split()) for line in blocks(PAGES[page], "text").splitlines()]
    printed = " ".join(printed.split())
    assert [line for line in shown if line != "..." and line not in printed] == []


def test_every_command_is_in_the_manual():
    manual = "".join(PAGES.values())
    assert [name for name in main.commands if f"curator {name}" not in manual] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_a_heading():
    links = [
        (page, page.parent / file if file else page, anchor)
        for page in (ROOT / name for name in ("README.md", "CHANGELOG.md", *PAGES))
        for file, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert links and broken == []
