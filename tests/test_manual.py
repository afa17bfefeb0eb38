"""The manual's links lead somewhere, and its commands and options exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from gestured.cli import _build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_command_that_is_shown_exists_with_its_options(monkeypatch):
    monkeypatch.setattr("sys.argv", ["gestured"])
    options = {
        name: {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
        for name, command in get_command(_build_app()).commands.items()
    }
    shown = []
    for page in PAGES:
        blocks = [text for kind, text in FENCED.findall(page.read_text(encoding="utf-8")) if kind == "sh"]
        for text in blocks + re.findall(r"`([^`]+)`", prose(page)):
            shown += re.findall(r"^gestured ([a-z]+)([^#|&\n]*)", text, re.MULTILINE)
    assert len(shown) > 100
    unknown = [
        (name, rest)
        for name, rest in shown
        if name not in options or set(re.findall(r"(?<!\S)--[a-z-]+", rest)) - options[name]
    ]
    assert unknown == []
