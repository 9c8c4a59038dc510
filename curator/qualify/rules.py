"""A protocol made ready for judging."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from curator.model.drugs import DrugVerdict
from curator.model.platforms import equivalents
from curator.model.protocol import OutcomeRule, PatientRule, Protocol


@dataclass(frozen=True)
class Rules:
    protocol: Protocol
    check_drug: Callable[[str], list[DrugVerdict]]
    cancer_lineage: Callable[[str], list[str]]  # a cancer, and those that include it

    @cached_property
    def platforms(self) -> frozenset[str]:
        """Empty if any platform will do."""
        return equivalents(self.protocol.platform.allowed if self.protocol.platform else ())

    @property
    def patients(self) -> PatientRule:
        return self.protocol.patients or PatientRule(one_cancer=False, pre_treatment=False)

    @property
    def endpoints(self) -> tuple[str, ...]:
        return (self.protocol.outcome or OutcomeRule()).endpoints
