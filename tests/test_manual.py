"""The manual is right: its steps run, its files load, its links lead somewhere, and it leaves no option out.

Each page's `sh` and `python` blocks are run in order, in an empty folder. To write one:

- A line `# Needs a camera.`, or whatever else CI lacks, keeps the rest of its block from being run. The
  commands and options there must still exist.
- A block that begins `# Save as NAME` is written to that file.
- A command that goes on until Ctrl-C is left running, as in another terminal. A daemon replaces the last.
- Keep the inputs small. `pytest -s` shows what each command printed.
"""

import json
import pkgutil
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import validate
from typer.main import get_command

from gestured import load_config
from gestured.cli import _build_app
from gestured.motion.formats.mapping import read_mapping
from gestured.screen.calibration_file import load_screen
from tests.manual.pages import PAGES, ROOT, anchors, blocks, command_lines, links
from tests.manual.reader import Reader

TEXT = "\n".join(page.read_text("utf-8") for page in PAGES if page.name != "CHANGELOG.md")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def has(page, *languages):
    return any(block.language in languages and block.runnable for block in blocks(page))


def the_gesture_is_taught(output_of):
    assert re.search(r"^\W*height\b", output_of("gestured gestures"), re.MULTILINE)


def the_trained_gesture_fires(output_of):
    detections = [json.loads(line) for line in output_of("gestured detect").splitlines()]
    assert {detection["gesture"] for detection in detections} == {"height"}


def the_media_keys_are_told_apart(output_of):
    assert float(re.search(r"([\d.]+)% right on 200", output_of("python examples/media_keys"))[1]) >= 97
    rows = [json.loads(line) for line in output_of("gestured classify").splitlines()]
    assert sum(row["gesture"] == row["label"] for row in rows) >= 194


OUTCOMES = {
    "teaching.md": the_gesture_is_taught,
    "training.md": the_trained_gesture_fires,
    "library.md": the_media_keys_are_told_apart,
}


@each([page for page in PAGES if has(page, "sh", "python") or page.name in OUTCOMES])
def test_a_reader_can_follow_the_steps(page, tmp_path):
    reader = Reader(tmp_path)
    reader.follow(page)
    if page.name in OUTCOMES:
        OUTCOMES[page.name](reader.output_of)


@each([page for page in PAGES if has(page, "toml", "json")])
def test_each_file_that_is_shown_loads(page, tmp_path):
    for block in (block for block in blocks(page) if block.language in ("toml", "json")):
        path = tmp_path / (block.file_name or f"shown.{block.language}")
        path.write_text(block.text, "utf-8")
        if path.name.endswith(".mapping.toml"):
            assert read_mapping(tmp_path / path.name.replace(".mapping.toml", ".csv")).points
        elif "[cam_0]" in block.text:  # One camera of a calibration, which needs two.
            tomllib.loads(block.text)
        elif block.language == "toml":
            load_config(path)
        elif "centre_m" in block.text:
            assert load_screen(path)
        else:
            validate(json.loads(block.text), json.loads((ROOT / "docs/protocol.schema.json").read_bytes()))


@pytest.fixture
def options(monkeypatch):
    """For each command, the spellings of each option."""
    monkeypatch.setattr("sys.argv", ["gestured"])
    return {
        name: [{*each.opts, *each.secondary_opts} for each in command.params if each.opts[0].startswith("-")]
        for name, command in get_command(_build_app()).commands.items()
    }


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


def test_every_command_that_is_shown_exists_with_its_options(options):
    lines = [line for page in PAGES for line in command_lines(page)]
    shown = [found for line in lines if (found := re.match(r"gestured(?:-kiosk)? ([a-z]+)(.*)", line))]
    installer = "".join((ROOT / "deploy" / name).read_text("utf-8") for name in ("gestured-kiosk", "install"))

    def exists(line, name, rest):
        if name in options:
            return flags(rest) <= {"--help"}.union(*options[name])
        return line.startswith("gestured-kiosk") and name in installer and flags(rest) <= flags(installer)

    assert len(shown) > 80
    assert [found[0] for found in shown if not exists(found[0], *found.groups())] == []


def test_every_script_that_is_shown_exists_with_its_options():
    def exists(name, rest):
        path = ROOT / (name if "/" in name else name.replace(".", "/"))
        files = [*path.rglob("*.py"), *filter(Path.is_file, [path, path.with_suffix(".py")])]
        return files and flags(rest) <= flags(" ".join(file.read_text("utf-8") for file in files))

    script = r"(?:\S*python (?:-m )?)?((?:scripts|deploy)[/.][\w/.-]+)(.*)"
    shown = [found for page in PAGES for line in command_lines(page) if (found := re.match(script, line))]
    passed_on = ("scripts/start", "deploy/install")  # Their options are those of another program.
    assert len(shown) > 20
    assert [s[0] for s in shown if not exists(s[1], "" if s[1] in passed_on else s[2])] == []


def test_every_command_and_option_is_in_the_manual(options):
    assert [name for name in options if not re.search(rf"(gestured |`){name}\b", TEXT)] == []
    documented = flags(TEXT)
    assert [each for command in options.values() for each in command if not each & documented] == []


def test_every_setting_is_in_the_manual():
    keys = re.findall(r"^(?:# )?(\w+) = ", (ROOT / "config/default.toml").read_text("utf-8"), re.MULTILINE)
    assert len(keys) > 30
    assert [key for key in keys if not re.search(rf"[`.]{key}[` ]", TEXT)] == []


def test_every_python_name_that_is_shown_can_be_imported():
    names = set(re.findall(r"`(gestured(?:\.\w+)+)", TEXT))
    files = {name for name in names if name.endswith((".js", ".ts", ".log", ".toml"))}
    assert len(names - files) > 10
    for name in names - files:
        pkgutil.resolve_name(name)


def test_the_architecture_shows_the_layers_that_are_checked():
    [layers, *_] = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    section = (ROOT / "docs/architecture.md").read_text("utf-8").split("## Layers")[1].split("##")[0]
    shown = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    assert [re.findall(r"\w+", row) for row in shown] == [re.findall(r"\w+", row) for row in layers["layers"]]


def is_dead(page, anchor):
    return not page.exists() or (anchor and anchor not in anchors(page))


@each(PAGES)
def test_every_link_leads_somewhere(page):
    assert [link for link in links(page) if is_dead(*link)] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_page_that_a_message_comment_or_setting_names_exists():
    folders = ("gestured", "config", "deploy", "examples", "scripts")
    files = [
        path for folder in folders for path in (ROOT / folder).rglob("*") if "__pycache__" not in path.parts
    ]
    named = [
        (file, page, anchor)
        for file in filter(Path.is_file, [*files, ROOT / "Dockerfile", ROOT / "pyproject.toml"])
        for page, anchor in re.findall(r"(\w+\.md)\b#?([\w-]*)", file.read_text("utf-8", "replace"))
        if not (ROOT / page).exists()
    ]
    assert len(named) > 10
    assert [(file, page) for file, page, anchor in named if is_dead(ROOT / "docs" / page, anchor)] == []
