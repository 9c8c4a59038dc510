"""One value for all that was read from a clinical table stays tied to that table."""

from msgspec import structs

from curator.model.edits import each_part
from curator.model.mapping import Constant, Mapping
from curator.model.study import Study
from curator.model.suggestion import Suggestion


def tied_to_its_table(suggestion: Suggestion, study: Study) -> Suggestion:
    """Its constants name their field in place of quoting it, since a table may be restricted."""
    keys = {field.key for field in study.with_role("table")}
    cited = {each.quote: each.field for each in suggestion.evidence if each.field in keys}
    if not cited:
        return suggestion

    def tie(leaf: Mapping) -> Mapping:
        if not isinstance(leaf, Constant) or (leaf.quote and leaf.quote not in cited):
            return leaf
        return Constant(leaf.value, key=cited.get(leaf.quote) or next(iter(cited.values())))

    return structs.replace(
        suggestion,
        mapping=suggestion.mapping and each_part(suggestion.mapping, tie),
        options=[structs.replace(o, mapping=each_part(o.mapping, tie)) for o in suggestion.options],
    )
