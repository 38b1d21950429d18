"""Running a view of a base."""

import itertools
from collections.abc import Iterator

from hive_desktop.notes.properties import name_key
from hive_desktop.queries.bases.types import EvaluationError, Value, as_cell
from hive_desktop.queries.bases.views.compiling import Compiler, Summarize
from hive_desktop.queries.bases.views.definition import Ordering, View, quoted_names, read_view
from hive_desktop.queries.bases.views.properties import FILE_NAME, PropertyId
from hive_desktop.queries.bases.views.rows import Expression, Group, Rows, check_size, error_cell
from hive_desktop.queries.files import Context, File
from hive_desktop.queries.markdown import link_to
from hive_desktop.queries.results import Cell, Result, Row, Summary, Window

_LAYOUT_NOTICES = {
    "list": "Obsidian shows these rows as a list.",
    "cards": "Obsidian shows these rows as cards. Their cover images are not in the table.",
    "map": "Obsidian shows these rows as pins on a map, and leaves out those that have no coordinates.",
}
_OF_NUMBERS_OR_DATES = ("Average", "Min", "Max", "Sum", "Range", "Median", "Stddev", "Earliest", "Latest")


def run_base(source: str, context: Context, *, this: File | None, view: str = "", window: Window) -> Result:
    """As in Obsidian: filter, sort, limit, and only then group and summarize."""
    chosen = read_view(source, view)
    check_size(len(chosen.columns), len(chosen.sort))
    compiler, rows = Compiler(chosen, context, this), Rows(context)
    test = compiler.filter(chosen.filter)
    columns = [compiler.property(each) for each in chosen.columns]
    labels = [chosen.display_names.get(each.key, each.label) for each in chosen.columns]
    sorts = [compiler.sort(each) for each in chosen.sort]
    group_by = chosen.group_by and compiler.sort(chosen.group_by)
    summaries = [
        (number, name, compiler.summary(name))
        for number, column in enumerate(chosen.columns)
        if (name := chosen.summaries.get(column.key))
    ]

    files = [file for file in context.vault.files() if not context.vault.is_excluded(file.path)]
    if test:
        files = rows.matching(files, test)
    if not any(_is_present(each.property, files) for each in chosen.sort):
        sorts = [compiler.sort(Ordering(FILE_NAME, descending=False))]
    total, end = min(len(files), chosen.limit or len(files)), window.offset + window.limit
    files = rows.ordered(files, sorts, total if group_by or summaries else min(total, end))
    groups = rows.grouped(files, group_by) if group_by else [Group(None, files)]
    placed = ((group.heading, file) for group in groups for file in group.files)
    shown = [
        Row(file.path, _cells(file, chosen, columns, rows, context), heading)
        for heading, file in itertools.islice(placed, min(window.offset, total), min(end, total))
    ]

    headings = {row.group for row in shown} - {None}
    summarized = [*(group for group in groups if group.heading in headings), Group(None, files)]
    said = []
    for number, name, summarize in summaries:
        step = f"The {name[:80]} of '{labels[number][:80]}'"
        column = rows.values(files, columns[number], step, "taken as having no value")
        if name in _OF_NUMBERS_OR_DATES and name not in chosen.summary_formulas:
            rows.notice_texts(files, column, step, "They are passed over.")
        values = dict(zip(files, column, strict=True))
        for heading, members in summarized:
            cell = _summary_cell(summarize, [values[file] for file in members], context)
            said.append(Summary(number, name, cell, heading))
    return Result(
        "table",
        labels,
        shown,
        total,
        said,
        [*_notices(chosen), *compiler.notices, *rows.notices()],
        _which_view(chosen),
    )


def _is_present(name: PropertyId, files: list[File]) -> bool:
    """Obsidian passes over a sort by a note property that no row has."""
    if name.kind != "note":
        return True
    if any(name.name in file.properties for file in files):
        return True
    return name_key(name.name) in map(name_key, set().union(*(file.properties for file in files)))


def _cells(file: File, view: View, columns: list[Expression], rows: Rows, context: Context) -> list[Cell]:
    cells = [rows.cell(file, column) for column in columns]
    return [
        Cell(link_to(context.vault, file), cell.value) if name == FILE_NAME else cell
        for name, cell in zip(view.columns, cells, strict=True)
    ]


def _summary_cell(summarize: Summarize, values: list[Value], context: Context) -> Cell:
    context.budget.check_time()
    try:
        return as_cell(summarize(values), context)
    except EvaluationError as error:
        return error_cell(error)


def _which_view(view: View) -> str:
    others = f" The base's other views: {quoted_names(view.other_views)}." if view.other_views else ""
    return f"This is the view '{view.name[:80]}'.{others}"


def _notices(view: View) -> Iterator[str]:
    if view.layout in _LAYOUT_NOTICES:
        yield _LAYOUT_NOTICES[view.layout]
    if view.unknown_keys:
        yield f"These keys of the base are not known here, and were not applied: {quoted_names(view.unknown_keys)}."
