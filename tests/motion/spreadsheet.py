"""A clean CSV text as spreadsheets, Windows and people would save it."""

from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def cellwise(text, change, separator=","):
    rows = [line.split(",") for line in text.splitlines()]
    return "".join(separator.join(change(row, number)) + "\n" for number, row in enumerate(rows))


def with_decimal_comma(cell):
    return cell.replace(".", ",") if cell.lstrip("-").replace(".", "").isdigit() else cell


def in_german(text):
    return cellwise(text, lambda row, _: map(with_decimal_comma, row), ";")


SAVED_AS = {
    "semicolons and decimal commas": in_german,
    "quoted decimal commas": lambda text: cellwise(
        text, lambda r, _: (f'"{with_decimal_comma(c)}"' for c in r)
    ),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "capitals": lambda text: cellwise(text, lambda row, n: row if n else map(str.upper, row)),
    "spaces": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n"),
    "title rows": lambda text: "sep=,\nLobby, Tuesday\n\n" + text,
    "reordered": lambda text: cellwise(text, lambda row, _: row[::-1]),
    "index and notes": lambda text: cellwise(
        text, lambda row, n: [str(n), *row, '"fine, if\nslow"'] if n else ["", *row, "notes"]
    ),
    "NaN": lambda text: cellwise(text, lambda row, _: (cell or "NaN" for cell in row)),
    "#N/A": lambda text: cellwise(text, lambda row, _: (cell or "#N/A" for cell in row)),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "no trailing empty cells": lambda text: "".join(line.rstrip(",") + "\n" for line in text.splitlines()),
    "no last line end": str.rstrip,
    "everything": lambda text: "\ufeffTitle;;\r\n;;\r\n" + in_german(text).replace("\n", "\r\n\r\n"),
}
