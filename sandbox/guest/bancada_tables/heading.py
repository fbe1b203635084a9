"""What stands above a table's data: a title, a header of one row or more, units, descriptions."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bancada_tables.footer import RULE
from bancada_tables.pattern import Pattern, cell_kind
from bancada_tables.reading import Reading
from bancada_tables.regions import is_remark
from bancada_tables.sheet import Sheet

_SAMPLE_ROWS = 200
_PATTERN_ROWS = 12
_MAX_TITLE_ROWS, _MAX_HEADER_ROWS = 40, 5
_MAX_UNIT_LENGTH = 12


@dataclass
class Heading:
    rows: list[int]  # those that give the names; none where there is no header
    body: int  # the first row of data
    top: int = 0  # the first row that is not a title
    decisions: list[str] = field(default_factory=list)
    is_sure: bool = True


def chosen_heading(sheet: Sheet, reading: Reading) -> Heading:
    header = reading.header
    rows = [] if header is None else sorted(np.atleast_1d(header).tolist())
    if rows and rows[-1] >= len(sheet):
        raise reading.error(f"has no row {rows[-1]} to be the header.")
    return Heading(rows, rows[-1] + 1 if rows else 0)


class _Start:
    """A region's first rows, and the pattern of the data among them."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.counts = sheet.counts[:_SAMPLE_ROWS]
        wide = np.flatnonzero(self.counts >= min(2, self.counts.max()))
        later = wide[len(wide) // 2 :] if len(wide) > 1 else wide[:0]
        self.pattern = Pattern([sheet.row(at) for at in later[:_PATTERN_ROWS]])
        self.data = sheet.filled[later]
        self.widest_data = int(self.counts[later].max(initial=0))

    def is_data(self, at: int) -> bool:
        return self.pattern.match(self.sheet.row(at), may_be_header=True).is_data

    def is_full_of_labels(self, at: int, *, may_be_header: bool = True) -> bool:
        """Whether it has words above every column of values."""
        match = self.pattern.match(self.sheet.row(at), may_be_header=may_be_header)
        return 0 < len(match.clashes) >= len(self.pattern.valued) - (not self.sheet.filled[at, 0])

    def is_apart(self, upper: int, lower: int) -> bool:
        return bool(self.sheet.places["after_gap"][upper + 1 : lower + 1].any())

    def first_row(self) -> int:
        """The first that is not a title."""
        top = self._first_wide_row()
        # A title with separators in it is as wide as a header, or wider.
        for at in range(top + 1, len(self.counts) - 1):
            if self.counts[at] * 3 < self.widest_data * 2:
                continue
            if self.is_data(at) or at > top + _MAX_TITLE_ROWS:
                break
            # One label across a whole row heads a section, and names no column.
            has_names = len(set(self.sheet.row(at))) > 1 or self.widest_data == 1
            if has_names and self.counts[at] >= self.widest_data and self.is_full_of_labels(at):
                if not self._is_title_of(top, at):
                    break
                top = at
        return top

    def _first_wide_row(self) -> int:
        sheet, counts = self.sheet, self.counts
        full = int(counts.argmax())
        if not full:
            return 0
        is_labels = self.pattern.match(sheet.row(full), may_be_header=True).is_labels
        is_text = not self.pattern.valued and all(
            cell_kind(cell) in ("", "text") for cell in sheet.row(full)
        )
        for at in range(full):
            # A header may leave its first cell empty, above row labels.
            if counts[at] == counts[full] - 1 and sheet.filled[full, 0] > sheet.filled[at, 0]:
                return at
            is_sparse = counts[at] == 1 or counts[at] * 2 < counts[full]
            if is_sparse or is_remark(sheet.row(at)) or (is_text and self.is_apart(at, full)):
                continue
            has_data_between = any(
                self.is_data(each) and counts[each] >= self.widest_data for each in range(at, full)
            )
            if not is_labels or has_data_between:
                return at
        return full

    def _is_title_of(self, upper: int, lower: int) -> bool:
        sheet, used = self.sheet, self.data.any(axis=0)
        row = sheet.row(upper)
        if self.is_data(upper) and self.counts[upper] >= self.widest_data:
            return is_remark(row)
        if self.pattern.match(row, may_be_header=True).fits:
            return True
        is_wider = sheet.filled[upper, ~used].any() and not sheet.filled[lower, ~used].any()
        is_parted = self.is_apart(upper, lower) or self.counts[upper:lower].min() == 1
        return bool(is_wider or is_parted or is_remark(row) or row[0].startswith("#"))

    def is_merged_with_next(self, at: int) -> bool:
        number, following = self.sheet.places["number"][at : at + 2]
        return any(top <= number and following <= end for (top, _), (end, _) in self.sheet.merged)

    def groups_columns(self, upper: int, lower: int) -> bool:
        """Whether a sparse row above the header names groups of its columns."""
        above, names = self.sheet.row(upper), self.sheet.row(lower)
        if self.is_apart(upper, lower) or is_remark(above):
            return False
        if self.is_merged_with_next(upper):
            return True
        named = list(filter(None, names))
        is_indented = not above[names.index(named[0])]
        if self.counts[upper] == 1:
            number = self.sheet.places["number"][upper]
            return is_indented and any(top == number for (top, _), _ in self.sheet.merged)
        if len(set(named)) < len(named):
            joined = list(filter(None, joined_names(self.sheet, [upper, lower])))
            return len(set(joined)) > len(set(named))
        return is_indented or (not names[0] and bool(above[0]) and bool(self.data[:, 0].any()))

    def divides_columns(self, rows: list[int], lower: int) -> bool:
        """Whether the row under the header has the names that tell its columns apart."""
        row, match = self.sheet.row(lower), self.pattern.match(self.sheet.row(lower))
        if match.fits:
            return False
        if self.is_merged_with_next(lower - 1):
            return True
        if self.counts[lower] < 2:  # pandas writes the index's name on a row of its own
            return len(rows) > 1 and bool(row[0] and self.counts[lower + 1 :].min() > 1)
        names = joined_names(self.sheet, rows)
        # A group's name is written once and then left out, or is repeated.
        is_shared = any(
            row[at - 1] and row[at] and names[at] in ("", names[at - 1]) and any(names[:at])
            for at in range(1, len(row))
        )
        lacks_its_label = not row[0] and bool(self.data[:, 0].all())
        if len(match.clashes) > 1:
            return is_shared or (bool(row[0]) and not names[0] and self.is_full_of_labels(lower))
        # A survey's second row starts after the respondent's number and dates.
        starts_late = self.pattern.valued[:2] == [0, 1] and not row[1] and not match.clashes
        return lacks_its_label and (is_shared or starts_late)

    def units(self, at: int) -> dict[int, str]:
        """By column, if all that the row has is short labels above numbers."""
        row = self.sheet.row(at)
        labels = {column: cell for column, cell in enumerate(row) if cell_kind(cell)}
        clashes = self.pattern.match(row).clashes
        are_short = all(len(cell) <= _MAX_UNIT_LENGTH for cell in labels.values())
        is_plain = all(cell_kind(cell) == "text" for cell in labels.values())
        is_apart = not row[0] or all(re.fullmatch(r"\(.*\)|\[.*\]", c) for c in labels.values())
        return labels if are_short and is_plain and is_apart and clashes == [*labels] else {}

    def describes_columns(self, at: int) -> bool:
        """Such as a survey's questions under their codes."""
        row = self.sheet.row(at)
        labels = {row[column] for column in self.pattern.valued}
        return (
            (len(labels) > 1 or any(label.endswith(("?", "}")) for label in labels))
            and not any(label[:1].isdigit() and len(label) < 12 for label in labels)
            and not self.pattern.match(row).fits
            and not self.pattern.has_text_of(row)
            and self.is_full_of_labels(at, may_be_header=False)
        )


def _is_rule(row: list[str]) -> bool:
    return all(re.fullmatch(RULE, cell) for cell in row if cell)


def _is_numbering(row: list[str]) -> bool:
    """Such as 0, 1, 2 or 1, 2, 3, which programs write as names."""
    numbers = [cell for cell in row if cell_kind(cell) not in ("", "text")]
    firsts = (0, 1) if len(numbers) < len(row) or len(numbers) > 4 else (0,)
    counted = (list(map(str, range(first, first + len(numbers)))) for first in firsts)
    return len(numbers) > 2 and numbers in counted


def _lacks_header(start: _Start, top: int) -> bool:
    sheet, row = start.sheet, start.sheet.row(top)
    if top + 1 == len(sheet):
        return all(cell_kind(cell) in ("", "number", "date") for cell in row)
    if _is_rule(sheet.row(top + 1)):
        return False
    match = start.pattern.match(row, may_be_header=True)
    return bool(match.fits) and not match.clashes


def find_heading(sheet: Sheet) -> Heading:
    start = _Start(sheet)
    marked = np.flatnonzero(sheet.places["number"][:_SAMPLE_ROWS] < sheet.header_rows).tolist()
    marked = list(itertools.dropwhile(lambda at: sheet.counts[at] < 2, marked[:-1])) + marked[-1:]
    if marked and sheet.counts[marked[-1]] > 1 and len(marked) < min(len(sheet), _MAX_HEADER_ROWS):
        heading = Heading(marked, marked[-1] + 1, marked[0])
    else:
        top = start.first_row()
        heading = Heading([top], top + 1, top)
        if _lacks_header(start, top):
            heading.is_sure = False
            if top + 1 == len(sheet) or not _is_numbering(sheet.row(top)):
                heading.rows, heading.body = [], top
                heading.decisions.append("no header row (header=0 makes the first row one)")
                return heading
            heading.decisions.append("the first row numbers the columns (header=None keeps it)")
        elif start.is_data(top):
            heading.is_sure = False
            heading.decisions.append("the header has values in it (header=None keeps it as a row)")
    while heading.top and start.groups_columns(heading.top - 1, heading.top):
        heading.top -= 1
        heading.rows.insert(0, heading.top)
    _extend_downwards(heading, start)
    return heading


def _extend_downwards(heading: Heading, start: _Start) -> None:
    sheet = start.sheet
    described: list[int] = []
    for at in range(heading.body, min(heading.body + _MAX_HEADER_ROWS, len(sheet))):
        is_last = at + 1 == len(sheet)
        if _is_rule(sheet.row(at)):
            heading.decisions.append("the rule under the header is left out")
        elif is_last:
            break
        elif not described and start.divides_columns(heading.rows, at):
            heading.rows.append(at)
        elif at + 2 < len(sheet) and (units := start.units(at)):
            names = joined_names(sheet, heading.rows)
            said = ", ".join(f'"{names[column]}" is in {unit}' for column, unit in units.items())
            heading.decisions += [f"{said}, by the row under the header (header= keeps that row)"]
        elif start.describes_columns(at):
            described.append(at)
        else:
            break
        heading.body = at + 1
    if len(heading.rows) > 1:
        heading.is_sure = False
        heading.decisions.append(
            f"the names join the {len(heading.rows)} rows of the header (header= picks others)"
        )
    if described:
        heading.is_sure = False
        heading.decisions.append(
            f"{len(described)} row(s) of labels under the header, from line "
            f"{sheet.line(described[0])}, are left out "
            f"(header={[*heading.rows, described[0]]} adds the first to the names)"
        )


def joined_names(sheet: Sheet, rows: Sequence[int]) -> list[str]:
    """Each column's name. A cell in an upper row also names the columns that it spans."""
    levels = [list(sheet.row(at)) for at in rows]
    if len(levels) < 2:
        return levels[0] if levels else []
    starts: set[int] = set()  # of the groups so far, which a lower level's groups stay within
    for depth, (at, level) in enumerate(zip(rows[:-1], levels, strict=False)):
        number = sheet.places["number"][at]
        spans = {
            left - sheet.left: right - sheet.left
            for (top, left), (_, right) in sheet.merged
            if top == number and left < right
        }
        is_divided = sheet.filled[rows[depth + 1 :]].any(axis=0)
        for column in np.flatnonzero(sheet.filled[at]).tolist():
            for following in range(column + 1, len(level)):
                goes_on = is_divided[column] and is_divided[following] and following not in starts
                is_spanned = following <= spans.get(column, 0) if spans else goes_on
                if level[following] or not is_spanned:
                    break
                level[following] = level[column]
        starts.update(np.flatnonzero(sheet.filled[at]).tolist())
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
