"""The library. `Project` is the one door for scripts, the command line and the TUI.

Each module here does one job, as plain functions that take the project first. A function that
the class below names is a documented call. The front ends import the others from their modules.
"""

import getpass
import os
from typing import Self

from curator.files import user_path
from curator.model.protocol import Protocol
from curator.model.review import CohortChange
from curator.project import (
    checks,
    coverage,
    drugs,
    exporting,
    outside,
    reviewing,
    searching,
    storage,
    teamwork,
    viewing,
)
from curator.project.collecting import adding, fetching, harvesting, literature
from curator.project.deciding import columns, curating, decision_log
from curator.project.refreshing import scheduling
from curator.project.reviewing import Basis, Memory
from curator.qualify.protocols import stored_protocol
from curator.store import connection, settings


class Project:
    """A store of studies and of the decisions about them. Open one with `curator.open`.

    A project belongs to the thread that opened it. Any number may be open on one file.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, author: str | None = None, create: bool = True
    ) -> None:
        self.path = user_path(path)
        self.db = connection.connect(self.path, create=create)
        self._author = author
        self.memory: dict[Basis, Memory] = {}
        self.unannounced: list[CohortChange] = []  # kept for `cohort_changes`
        self.waits_for_offers = True  # whether a correction judges the studies it is offered to
        if settings.get(self.db, "format_1_studies"):
            from curator.project.upgrading import record_finished

            record_finished(self)
        if connection.is_temporary(self.db):
            self.refresh()
            connection.forbid_writes(self.db)

    def close(self) -> None:
        """Close the store. Everything decided is already on disk."""
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def author(self) -> str:
        """The name that decisions are signed with."""
        return self._author or os.environ.get("CURATOR_AUTHOR") or getpass.getuser()

    @property
    def protocol(self) -> Protocol:
        """The protocol in force."""
        return stored_protocol(settings.get(self.db, "protocol"))

    accessions = storage.accessions
    study = storage.study

    add = adding.add
    attach = adding.attach
    attach_clinical = adding.attach_clinical
    attachments = adding.attachments
    detach = adding.detach

    harvest = harvesting.harvest
    preview_harvest = harvesting.preview_harvest
    searches = harvesting.searches
    check_archives = harvesting.check_archives

    fetch = fetching.fetch
    matrices = fetching.matrices
    expression = fetching.expression
    gene_symbols = fetching.gene_symbols
    raw_files = fetching.raw_files
    supplements = fetching.supplements
    fetch_supplement = fetching.fetch_supplement
    attach_supplement = fetching.attach_supplement

    papers = literature.fetch_papers
    add_paper = literature.add_paper
    remove_paper = literature.remove_paper
    paper_sentences = literature.paper_sentences

    review = reviewing.review
    public_review = reviewing.public_review
    reviews = reviewing.reviews
    refresh = scheduling.refresh
    cohort_changes = scheduling.cohort_changes

    table = viewing.table
    funnel = viewing.funnel
    coverage = coverage.coverage
    use_protocol = viewing.use_protocol

    search = searching.search_studies
    similar = searching.similar
    facets = searching.facets
    snippets = searching.snippets
    queue = searching.queue
    count = searching.count
    matching = searching.matching_accessions
    learn = searching.learn
    saved_searches = searching.saved_searches
    save_search = searching.save_search
    forget_search = searching.forget_search

    set = columns.set_column
    choose = columns.choose
    override = columns.override
    propose = columns.propose
    edited = columns.edited
    why = columns.why
    suggest = outside.suggest
    times_between = columns.times_between

    accept = curating.accept
    define_cohort = curating.define_cohort
    preview_cohort = curating.preview_cohort
    exclude = curating.exclude
    include = curating.include
    waive = curating.waive
    state_patients = curating.state_patients
    answer = curating.answer
    judge_overlap = curating.judge_overlap
    note = curating.note
    flag = curating.flag

    overlaps = checks.list_overlaps
    audit = checks.audit
    dismiss = checks.dismiss

    history = decision_log.history
    undo = decision_log.undo
    redo = decision_log.redo
    settle = decision_log.settle
    withdraw = decision_log.withdraw

    check_drugs = drugs.check_drugs
    drug_values = drugs.drug_values
    releases = drugs.list_releases
    load_drugs = drugs.load_drugs
    update_drugs = drugs.update_drugs
    use_release = drugs.use_release
    remove_release = drugs.remove_release

    share = teamwork.share
    merge = teamwork.merge
    preview_merge = teamwork.preview_merge
    assign = teamwork.assign
    conflicts = teamwork.conflicts
    agreement = teamwork.agreement
    backup = teamwork.backup
    fork = teamwork.fork

    export = exporting.export
    report = exporting.report
