"""The lessons on a machine: beginning one, setting one aside, and bringing it back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from gestured.errors import InputError
from gestured.motion.formats.label_rows import read_rows
from gestured.support.storage import explaining_write_errors, write_atomically
from gestured.teaching.folders import first_free
from gestured.teaching.lesson import MOST_TAKES, Lesson
from gestured.teaching.question import Answer, Answers, ask
from gestured.teaching.takes import LABELS_FILE, LESSON_FILE, TakeFolder, read_lesson
from gestured.teaching.wording import counted


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Hold this to change takes or models, since the page and a terminal would undo each other's changes."""
    with explaining_write_errors(root):
        try:
            lock = FileLock(root / ".lock", blocking=False, thread_local=False).acquire()
        except Timeout:
            raise InputError("a gesture is being taught in another window; finish there first") from None
    with lock:
        yield


def begin(root: Path, lesson: Lesson, answers: Answers = (), *, to_record: bool = False) -> TakeFolder:
    """Open a lesson's folder, with any earlier takes in it. If they were made for another lesson, ask.

    With `to_record`, also ask if they leave nothing to be recorded.
    """
    folder = root / lesson.name
    if "afresh" in answers:
        set_aside(folder)
    elif has_takes(folder):
        lesson = _carried_on(folder, lesson, answers, to_record)
    write_atomically(folder / LESSON_FILE, lesson.model_dump_json(indent=2) + "\n", overwrite=True)
    return TakeFolder(folder, lesson)


def clear(root: Path, name: str, answers: Answers) -> None:
    folder = _listed(root, name)
    if has_takes(folder):
        ask(f"Set the takes of {name} aside? They can be brought back.", {"yes": "Set them aside"}, answers)
    else:
        ask(f"Clear the lesson {name}? It has no takes.", {"yes": "Clear it"}, answers)
    set_aside(folder)


def bring_back(root: Path, aside: str, answers: Answers) -> None:
    """`aside` is the name of the folder, such as height.1."""
    folder = _listed(root, aside)
    place = root / gesture_of(folder)
    if place == folder:
        raise InputError(f"the takes of {aside} are not set aside")
    instead = f" The present takes of {place.name} are set aside instead." if has_takes(place) else ""
    ask(f"Bring back {aside} ({summary(folder)})?{instead}", {"yes": "Bring them back"}, answers)
    set_aside(place)
    with explaining_write_errors(place):
        folder.rename(place)


def set_aside(folder: Path) -> None:
    """Free a gesture's name for other takes. Only a lesson with nothing in it is deleted."""
    with explaining_write_errors(folder), suppress(FileNotFoundError):
        if {path.name for path in folder.iterdir()} <= {LESSON_FILE}:
            (folder / LESSON_FILE).unlink(missing_ok=True)
            folder.rmdir()
        else:
            folder.rename(first_free(lambda n: folder.with_name(f"{folder.name}.{n}")))


def lesson_folders(root: Path) -> list[Path]:
    """Every lesson's folder, including those that were set aside under a name such as height.1."""
    return sorted(path.parent for path in root.glob(f"*/{LESSON_FILE}"))


def simulated_movements(root: Path) -> dict[str, str]:
    """For each gesture that the simulated person has taught, what they performed."""
    movements = {}
    for folder in lesson_folders(root):
        with suppress(InputError):
            if (lesson := read_lesson(folder)) and lesson.movement:
                movements[folder.name] = lesson.movement
    return movements


def gesture_of(folder: Path) -> str:
    return folder.name.partition(".")[0]


def has_takes(folder: Path) -> bool:
    return any(folder.glob("*.csv"))


def summary(folder: Path) -> str:
    """Text such as `12 takes, with height from 25 cm to 70 cm, from the simulator source`."""
    try:
        lesson, labels = read_lesson(folder), folder / LABELS_FILE
        count = sum(bool(row.gesture) for row in read_rows(labels)) if labels.exists() else 0
    except InputError as error:
        return f"takes that cannot be read: {error}"
    parts = [counted(count, "take")]
    if lesson and lesson.parameters:
        parts.append(f"with {lesson.carries}")
    if lesson and lesson.source:
        parts.append(f"from {_origin(lesson)}")
    return ", ".join(parts)


def _carried_on(folder: Path, lesson: Lesson, answers: Answers, to_record: bool) -> Lesson:
    choices: dict[Answer, str] = {"afresh": "Set them aside and start afresh"}
    saved = f"There are earlier takes of {lesson.name}: {summary(folder)}."
    try:
        takes = TakeFolder.open(folder.parent, folder.name)
    except InputError as error:
        ask(f"The earlier takes of {lesson.name} cannot be used: {error}.", choices, answers)
        raise
    earlier, made = takes.lesson, len(takes.labels)
    if earlier.parameter_names != lesson.parameter_names:
        ask(f"{saved} This lesson has {lesson.carries}, so they cannot be used with it.", choices, answers)
    if made < MOST_TAKES:
        choices = {"add": f"Add {counted(min(lesson.takes, MOST_TAKES - made), 'take')} to them", **choices}
    if set(earlier.parameters) != set(lesson.parameters):
        ask(f"{saved} This lesson has {lesson.carries}.", choices, answers)
    if earlier.source and _origin(earlier) != _origin(lesson):
        ask(f"{saved} The new ones would come from {_origin(lesson)}.", choices, answers)
    if to_record and made >= lesson.takes and takes.has_other_movement:
        ask(f"{saved} That is all that this lesson asks for.", choices, answers)
    wanted = min(made + lesson.takes, MOST_TAKES) if "add" in answers else lesson.takes
    return lesson.model_copy(update={"takes": wanted})


def _origin(lesson: Lesson) -> str:
    return f"the simulated person's {lesson.movement}" if lesson.movement else f"the {lesson.source} source"


def _listed(root: Path, name: str) -> Path:
    if name not in {folder.name for folder in lesson_folders(root)}:
        raise InputError(f"there is no lesson {name[:80]!r} in {root}")
    return root / name
