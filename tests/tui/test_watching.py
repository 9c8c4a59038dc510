"""The queue, while another process changes the project."""

import asyncio
import threading

import pytest

import curator
from curator.model.mapping import FromField
from curator.project.storage import store_parts, writing
from curator.tui.queue import live_list, screen
from tests.tui.driving import NEVER, trial


@pytest.fixture
def theirs(project):
    """A colleague's connection to a project that lists GSE1, GSE2 and GSE3."""
    with curator.open(project.path, author="colleague") as opened:
        for number, size in ((1, 9), (2, 8), (3, 7)):
            add(opened, number, size=size)
        yield opened


def add(project, *numbers, size=20):
    """Larger studies come first."""
    store_parts(project, [trial(f"GSE{n}", first=1000 * n, size=size) for n in numbers])
    project.refresh()


def flagged(project):
    return project.matching("flagged:yes")


async def test_an_empty_queue_fills_by_itself(project, drive, monkeypatch):
    monkeypatch.setattr(screen, "WATCH", 0.01)
    async with drive() as ui:
        with curator.open(project.path) as theirs:
            add(theirs, 1)
        await ui.until(lambda: ui.listed == ["GSE1"])
        assert "1 study" in ui.lines[0]


async def test_new_studies_show_and_the_cursor_keeps_its_own(theirs, drive):
    async with drive() as ui:
        await ui.press("down")
        add(theirs, 4)
        await ui.idle()
        assert ui.listed == ["GSE4", "GSE1", "GSE2", "GSE3"] and "4 studies" in ui.lines[0]
        await ui.press("*")
    assert flagged(theirs) == ["GSE2"]


async def test_the_cursor_keeps_its_line_however_far_its_study_moves(theirs, drive, monkeypatch):
    monkeypatch.setattr(live_list, "_PAGE", 2)
    add(theirs, *range(10, 22))
    async with drive() as ui:
        await ui.press("end", "up")
        before = ui.listed, ui.lines.index(ui.cursor)
        add(theirs, *range(30, 40), size=30)
        await ui.idle()
        assert "25 studies" in ui.lines[0] and "GSE2 " in ui.cursor
        assert (ui.listed, ui.lines.index(ui.cursor)) == before


@pytest.mark.parametrize("search", ["", "state:new"])
async def test_a_study_that_a_colleague_excludes_stays_until_it_is_left(theirs, drive, search):
    async with drive() as ui:
        await ui.press("/", [search], "enter", "home")
        theirs.exclude("GSE1")
        await ui.idle()
        theirs.flag("GSE3")
        await ui.idle()
        await ui.press("?", "escape")
        assert ui.listed == ["GSE1", "GSE2", "GSE3"]
        assert "GSE1" in ui.cursor and "excluded" in ui.cursor
        await ui.press("down", "*")
        assert ui.listed == ["GSE2", "GSE3", *([] if search else ["GSE1"])]
    assert flagged(theirs) == ["GSE2", "GSE3"]


async def test_keys_that_come_just_after_rows_move_act_on_the_old_rows(theirs, drive, monkeypatch):
    monkeypatch.setattr(live_list, "REACTION", NEVER)
    async with drive() as ui:
        theirs.exclude("GSE2")
        await ui.idle()
        assert ui.listed == ["GSE1", "GSE3", "GSE2"]
        await ui.press("down", "*")
    assert flagged(theirs) == ["GSE2"]


async def test_keys_typed_ahead_of_a_decision_act_on_the_old_rows(theirs, drive, monkeypatch):
    monkeypatch.setattr(live_list, "REACTION", NEVER)
    async with drive() as ui:
        add(theirs, 4)
        theirs.exclude("GSE3")
        add(theirs, 5, size=5)
        await ui.press("x", "down", "*")
        await ui.idle()
        assert ui.listed[0] == "GSE4" and "GSE3" in ui.cursor
    assert flagged(theirs) == ["GSE3"]


async def test_excluding_goes_on_to_the_study_that_was_shown_next(theirs, drive):
    async with drive() as ui:
        add(theirs, 4, 5)
        await ui.press("x", "*")
    assert theirs.review("GSE1").exclusion and flagged(theirs) == ["GSE2"]


async def test_nothing_moves_while_keys_are_coming_or_a_dialog_is_open(theirs, drive, monkeypatch):
    async with drive() as ui:
        await ui.press("n")
        add(theirs, 4)
        await ui.idle()
        assert ui.app.queue.rows.count == 3
        await ui.press("escape")
        monkeypatch.setattr(live_list, "IDLE", NEVER)
        add(theirs, 5)
        await ui.idle()
        assert ui.listed == ["GSE4", "GSE1", "GSE2", "GSE3"] and "GSE1" in ui.cursor


async def test_keys_do_not_wait_for_a_slow_read_and_overrule_it(
    theirs, drive, monkeypatch, release
):
    begun, place = threading.Event(), live_list.queue_place

    def slowly(*given):
        begun.set()
        release.wait(NEVER)
        return place(*given)

    async with drive() as ui:
        add(theirs, 4)
        monkeypatch.setattr(live_list, "queue_place", slowly)
        reading = asyncio.create_task(ui.idle())
        await ui.until(begun.is_set)
        await ui.press("down")
        release.set()
        await reading
        assert ui.listed == ["GSE1", "GSE2", "GSE3"] and "GSE2" in ui.cursor
        await ui.idle()
        assert "GSE4" in ui.listed and "GSE2" in ui.cursor


async def test_looking_neither_waits_for_a_writer_nor_judges_its_studies(theirs, drive):
    async with drive() as ui:
        store_parts(theirs, [trial("GSE4", first=4000)])
        with writing(theirs):
            await ui.press("/", ["nowhere"], "enter")
            await ui.idle()
            assert "No study matches" in ui.text


async def test_an_unchanged_store_is_not_read_again(theirs, drive):
    async with drive() as ui:
        await ui.press("*")
        before = ui.app.queue.live.snapshot
        await ui.idle()
        assert ui.app.queue.live.snapshot is before


@pytest.mark.parametrize("studies", [3, 30])
async def test_the_queue_follows_a_correction_into_other_studies(project, drive, studies):
    codes = {"rd": "a"}
    store_parts(project, [trial(f"GSE{n}", codes, first=1000 * n) for n in range(1, studies + 1)])
    async with drive("GSE1") as ui:
        project.set("GSE1", "debulking", FromField("rd", values={"a": "optimal"}))
        assert project.matching("debulking:optimal") == ["GSE1"]  # the key did not wait for them
        await ui.press("escape")
        await ui.wait()
        assert len(project.matching("debulking:optimal")) == studies
