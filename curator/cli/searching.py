"""Commands that search the project, offline."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from curator.cli.common import (
    echo_data,
    echo_table,
    json_option,
    open_project,
    open_to_read,
    say,
    with_piped,
)
from curator.model.text import printable

if TYPE_CHECKING:
    from curator.model.search import Hit, Snippet
    from curator.project import Project

_SHOWN, _FACET_VALUES = 20, 8
# Each option is a filter of the query language, in this form.
_FILTERS = {
    "archive": ("archive:", "geo or arrayexpress."),
    "platform": ("platform:", "A GPL, an array design or a family such as u133."),
    "organism": ("organism:", "A Latin name, or human, mouse or rat."),
    "cancer": ("cancer:", "A cancer, with its subtypes."),
    "disease": ("disease:", "Any disease, with its subtypes."),
    "tissue": ("tissue:", "The organ or material, such as blood."),
    "drug": ("drug:", "A drug, class or regimen."),
    "outcome": ("outcome:", "response, survival, os, rfs, pfs..."),
    "state": ("state:", "new, started, confirmed, qualified, excluded..."),
    "min_samples": ("samples:>=", "The fewest samples that a study may have."),
    "max_samples": ("samples:<=", "The most samples that a study may have."),
    "min_patients": ("patients:>=", "The fewest patients that a study may have."),
}


class _Searching(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        from curator.model.search import QueryError

        try:
            return super().invoke(ctx)
        except QueryError as error:
            raise click.UsageError(printable(str(error))) from None


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, (_, hint) in reversed(_FILTERS.items()):
        kind = click.IntRange(0) if "_" in name else str
        flag, metavar = f"--{name.replace('_', '-')}", "N" if "_" in name else "NAME"
        command = click.option(flag, type=kind, multiple=True, metavar=metavar, help=hint)(command)
    styles = click.Choice(["table", "json", "csv", "tsv", "accessions"])
    option = click.option("--format", "style", type=styles, default="table", show_default=True)
    return option(json_option(command))


def _query(text: str, options: dict[str, tuple[object, ...]]) -> str:
    """The query for some text and options. An option that is repeated gives alternatives."""
    terms = []
    for name, values in options.items():
        for group in [[v] for v in values] if "_" in name else [values] * bool(values):
            value = ",".join(map(str, group)).replace('"', "")
            terms.append(_FILTERS[name][0] + (value if value.isalnum() else f'"{value}"'))
    return " ".join([*terms, text]).strip()


@click.command(cls=_Searching)
@click.argument("text", nargs=-1)
@click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help="List the best N, with near misses if fewer match.  [default: 20 in a table, else all]",
)
@_shared_options
@click.option("--facets", is_flag=True, help="Count the matches by cancer, drug, platform...")
@click.option("--learn", is_flag=True, help="First re-rank by what was included and excluded.")
@click.option("--save", metavar="NAME", help="Keep the query, for use as saved:NAME.")
@click.option("--saved", is_flag=True, help="List the saved searches.")
@click.option("--forget", metavar="NAME", help="Remove a saved search.")
def search(
    text: tuple[str, ...],
    limit: int | None,
    style: str,
    as_json: bool,
    facets: bool,
    learn: bool,
    save: str | None,
    saved: bool,
    forget: str | None,
    **filters: tuple[object, ...],
) -> None:
    """Search the project's studies by words and filters.

    \b
    TEXT takes words, "phrases", prefix*, AND, OR, NOT, brackets and filters:
      patients:100+  samples:20..80  date:2015+  platform:u133  organism:human
      cancer:nsclc  disease:crohn  tissue:blood  drug:anti-TNF  outcome:survival
      her2_status:positive  stage:3,4  debulking:any  (any column of choices)
      field:pcr  field:er=positive  type:sequencing  archive:geo  saved:NAME
      verdict:drugs=fail  state:new  flagged:yes  included:yes
      assigned:me  assigned:none  added:7d  added:2024-05+
      having:80+     at least 80 patients meet all the clinical filters
      confirmed:yes  the filters ignore suggested values

    \b
    Example:
      curator search adriamycin HER2+
      curator search drug:taxane outcome:survival having:80+
      curator search verdict:pass --format accessions | curator accept -
    """
    project, query = open_project() if learn else open_to_read(), _query(" ".join(text), filters)
    style = "json" if as_json else style
    if forget is not None:
        project.forget_search(forget)
        say(f"Forgot the search {forget}.")
        return
    if saved:
        _echo_rows(("name", "query"), list(project.saved_searches().items()), style)
        return
    if save is not None:
        project.save_search(save, query)
        say(f"Saved. Run it again with: curator search saved:{save}")
    if learn:
        project.learn()
    if facets:
        _echo_facets(project.facets(query), style)
        return
    if style == "table":
        _echo_page(project, query, limit)
    else:
        _echo_hits(project.search(query, limit), style, {})


def _echo_page(project: Project, query: str, limit: int | None) -> None:
    """Print a table of hits. It has near misses if nothing matches, or to fill a limit."""
    finished = f"{query} "  # so that the last word is no prefix
    total = project.count(finished)
    hits = project.search(query, min(total or _SHOWN, _SHOWN) if limit is None else limit)
    _echo_hits(hits, "table", project.snippets(finished, (hit.accession for hit in hits)))
    if limit != 0 and not any(hit.match == "full" for hit in hits):
        say("No study matches.")
    elif total > len(hits):
        say(f"The first {len(hits):,} of {total:,} studies; --limit shows more.")


@click.command(cls=_Searching)
@click.argument("accessions", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=_SHOWN,
    metavar="N",
    help="List the best N.  [default: 20]",
)
@click.option("--query", default="", metavar="TEXT", help="Only studies that match this search.")
@_shared_options
def similar(
    accessions: tuple[str, ...],
    limit: int,
    query: str,
    style: str,
    as_json: bool,
    **filters: tuple[object, ...],
) -> None:
    """List the studies that are most like the given ones.

    It works best with three or more examples. With -, accessions are read from standard input.

    \b
    Example:
      curator similar GSE16446 GSE20194 --query state:new
    """
    seeds = with_piped(accessions)
    hits = open_to_read().similar(seeds, limit, _query(query, filters))
    _echo_hits(hits, "json" if as_json else style, {})
    if not hits:
        say("No study is like these.")


def _echo_rows(header: tuple[str, ...], rows: list[tuple[object, ...]], style: str) -> None:
    if style in ("json", "csv", "tsv"):
        echo_data(header, rows, style)
    elif rows:
        echo_table([name.capitalize() for name in header], rows)


def _echo_hits(hits: list[Hit], style: str, snippets: dict[str, Snippet]) -> None:
    from msgspec import structs

    from curator.model.search import Hit

    if style == "accessions":  # a bare list cannot mark near misses, and is piped into decisions
        click.echo("".join(f"{h.accession}\n" for h in hits if h.match == "full"), nl=False)
        return
    if style != "table":
        _echo_rows(Hit.__struct_fields__, [structs.astuple(hit) for hit in hits], style)
    elif hits:
        extra = ["basis"] * any(hit.basis for hit in hits)
        extra += ["match"] * any(hit.match == "near" for hit in hits)
        header = ("accession", "samples", "patients", "state", *extra, "title")
        rows: list[tuple[object, ...]] = []
        for hit in hits:
            rows.append(tuple(getattr(hit, name) for name in header))
            if snippet := snippets.get(hit.accession):
                rows.append((*[""] * (len(header) - 1), snippet.marked()))
        _echo_rows(header, rows, style)
    if near := sum(hit.match == "near" for hit in hits):
        say(f"Near misses, which lack a word of the query: the last {near:,}.")


def _echo_facets(facets: dict[str, dict[str, int]], style: str) -> None:
    most = _FACET_VALUES if style == "table" else None
    rows: list[tuple[object, ...]] = [
        (facet, studies, value)
        for facet, counts in facets.items()
        for value, studies in list(counts.items())[:most]
    ]
    _echo_rows(("facet", "studies", "value"), rows, style)


COMMANDS: list[click.Command] = [search, similar]
