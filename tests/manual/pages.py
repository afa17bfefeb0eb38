"""The manual's pages, taken apart."""

import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str

    @property
    def runnable(self):
        """What comes before any line `# Needs …`."""
        return re.split(r"^# Needs ", self.text, flags=re.MULTILINE)[0]

    @property
    def file_name(self):
        return (found := re.match(r"# Save as (\S+\w)", self.text)) and found[1]


def blocks(page):
    return [Block(language, dedent(text)) for language, text in _FENCED.findall(page.read_text("utf-8"))]


def prose(page):
    return _FENCED.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


def command_lines(page):
    """Each line of a shell block and each span of code, as far as its first comment, pipe or `&`."""
    shell = [block.text for block in blocks(page) if block.language in ("sh", "bat")]
    lines = "\n".join(shell + re.findall(r"`([^`]+)`", prose(page))).splitlines()
    return [re.split(r"[#|&]", line)[0].removeprefix("sudo ") for line in lines]
