"""The changes that the page asks for, and what each does to a sheet. It does no I/O."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from gestured.errors import InputError
from gestured.labelling.sheet import Cells, Sheet
from gestured.motion.formats.label_rows import FIXED_COLUMNS, as_cell
from gestured.motion.formats.table import column_name
from gestured.motion.names import check_name
from gestured.support.documents import Checked

Name = Annotated[str, AfterValidator(check_name)]


class Fields(Checked):
    """What to write in a row. None leaves a field as it is, and in `theta` it empties the cell."""

    gesture: Annotated[str, AfterValidator(lambda name: name and check_name(name))] | None = None
    span: tuple[float, float] | None = None
    subject: Annotated[str, AfterValidator(str.strip), Field(max_length=200)] | None = None
    theta: dict[Name, float | None] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.span and self.span[1] < self.span[0]:
            raise InputError("a label cannot end before it starts")
        if self.subject and not self.subject.isprintable():
            raise InputError("a subject cannot hold characters that cannot be printed")
        if taken := [name for name in self.theta if name.lower() in FIXED_COLUMNS]:
            raise InputError(f"a parameter cannot be called {taken[0]}")
        return self


class Change(Checked):
    """Replace the row `old` with `new`, or write `fields` into it, or delete it. With no `old`, add a row."""

    old: Cells | None = None
    new: Cells | None = None
    fields: Fields | None = None


def apply_change(sheet: Sheet, change: Change, first_cells: Cells) -> tuple[Sheet, Cells | None]:
    """The sheet after one change, and the row that it made."""
    made = change.new
    if change.fields:
        written = _cells_of(sheet, change.fields)
        for name in [name for name, cell in written.items() if cell]:
            sheet = sheet.with_column(name)
        merged = (change.old or first_cells) | {column_name(name): cell for name, cell in written.items()}
        made = {column: cell for column, cell in merged.items() if cell}
    if made is not None and "file" not in made:
        raise InputError("every row names its recording")
    if change.old is not None:
        rows = [line.cells for line in sheet.lines]
        if change.old not in rows:
            raise InputError("that label was changed elsewhere in the meantime, and is left as it is now")
        at = rows.index(change.old)
        return sheet.spliced(at, at + 1, made), made
    at = sheet.place_for(made) if made else 0
    return sheet.spliced(at, at, made), made


def _cells_of(sheet: Sheet, fields: Fields) -> dict[str, str]:
    cells = {name: "" if value is None else sheet.number(value) for name, value in fields.theta.items()}
    if fields.gesture is not None:
        cells["gesture"] = fields.gesture
    if fields.span is not None:
        cells["start"], cells["end"] = map(sheet.number, fields.span)
    if fields.subject is not None:
        cells["subject"] = as_cell(fields.subject)
    return cells
