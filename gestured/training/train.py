"""Training, from takes to models. Each step has a module of its own; this one puts them in order."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from gestured.engine.lanes import WIDTH
from gestured.errors import InputError
from gestured.hmm.emissions import family
from gestured.model.model import MAX_STATES, Model, Variant
from gestured.motion.labels import Take
from gestured.training import review
from gestured.training.candidates import Candidates, Lesson, collect
from gestured.training.design import Design
from gestured.training.examples import Example, find_examples, gesture_names
from gestured.training.material import Material
from gestured.training.mirror import mirrored, reflected_name
from gestured.training.outcome import Outcome, assemble, remarks
from gestured.training.patterns import fit_pattern
from gestured.training.readouts import fit_held_pose, fit_readouts
from gestured.training.reel import Reel, with_room
from gestured.training.verifiers import fit_verifier, plan_lesson

Report = Callable[[str, float], None]
Job, Result = TypeVar("Job"), TypeVar("Result")

#: The most rows of other movement that one verifier learns from.
_MOST_CANDIDATES = 60_000


class Training(NamedTuple):
    models: dict[str, Model]
    #: What was chosen and why, and what looks wrong.
    notes: list[str]


def train(
    takes: Sequence[Take],
    *,
    gestures: Sequence[str] = (),
    kind: str | None = None,
    states: int | None = None,
    mirror: bool = False,
    report: Report | None = None,
) -> Training:
    """A model for each of `gestures`, or for every one that is labelled. All other movement is background.

    `kind` and `states` are chosen by cross-validation unless given. `mirror` teaches each gesture's mirror image
    to the other arm. `report` is told what is being done, and the fraction that is finished.
    """
    names = gesture_names(takes, gestures)
    if kind:
        family(kind)
    if states is not None and not 1 <= states <= MAX_STATES:
        raise InputError(f"a model has 1 to {MAX_STATES} states, so {states} is not possible")
    notes: list[str] = []
    if mirror:
        labelled = {label.gesture for take in takes for label in take.labels}
        lonely = [name for name in names if reflected_name(name) not in labelled]
        notes += [
            f"{name}: not mirrored, since its mirror image would be {reflected_name(name)}" for name in lonely
        ]
        takes = [*takes, *mirrored(takes)]
    if not any(len(take.recording) for take in takes):
        raise InputError("every recording is empty")
    reel = Reel.of([with_room(take) for take in takes if len(take.recording)])
    examples = find_examples(reel, names)
    designs = [design for name in names for design in review.sound_designs(name, examples[name], notes)]
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = _Trainer(pool, report or (lambda *_: None), examples, notes).run(
            reel, designs, kind, states
        )
    models = {}
    for name in names:
        own = [outcome for outcome in outcomes if outcome.design.gesture == name]
        models[name] = assemble(own, reel)
        notes += remarks(own, models[name], examples)
    return Training(models, notes)


class _Trainer:
    def __init__(
        self,
        pool: ThreadPoolExecutor,
        report: Report,
        examples: Mapping[str, list[Example]],
        notes: list[str],
    ) -> None:
        self._pool, self._report, self._examples, self._notes = pool, report, examples, notes

    def run(self, reel: Reel, designs: list[Design], kind: str | None, states: int | None) -> list[Outcome]:
        self._report("varying the takes", 0.0)
        material = Material(reel, designs, self._pool.map)
        planned = self._each(
            "fitting chains", (0.1, 0.3), lambda d: self._plan(d, material, kind, states), designs
        )
        self._notes += [note for _, note in planned]
        # The engine scores a block of patterns with one stride for the price of one.
        lessons = sorted((lesson for lesson, _ in planned), key=lambda lesson: lesson.pattern.stride)
        marks = np.interp(
            [*range(0, len(lessons), WIDTH), len(lessons)], [0, len(lessons)], [0.3, 1]
        ).tolist()
        outcomes = [
            outcome
            for block, span in enumerate(zip(marks, marks[1:], strict=False))
            for outcome in self._teach(lessons[block * WIDTH :][:WIDTH], material, span)
        ]
        return sorted(outcomes, key=lambda outcome: designs.index(outcome.design))

    def _plan(
        self, design: Design, material: Material, kind: str | None, states: int | None
    ) -> tuple[Lesson, str]:
        pattern, why = fit_pattern(design, material.copies, kind, states)
        unused = set(self._examples[design.gesture]) - set(design.examples)
        arm = "both arms" if design.arm == "both" else f"{design.arm} arm"
        note = f"{design.gesture} ({arm}, {len(design.examples)} examples): {why}"
        return plan_lesson(design, pattern, material.copies, list(unused)), note

    def _teach(self, lessons: list[Lesson], material: Material, span: tuple[float, float]) -> list[Outcome]:
        def scan(index: int) -> list[Candidates]:
            room = _MOST_CANDIDATES * len(material.copies[index].t) // material.rows + 100
            return collect(lessons, material.copies[index], material.borrowed_from, room, index)

        def finish(index: int) -> Outcome:
            lesson = lessons[index]
            verifier, validation = fit_verifier(
                lesson, [found[index] for found in scans], material.subjects_at
            )
            readouts, errors = fit_readouts(lesson.design, lesson.pattern, material.copies[0])
            held = fit_held_pose(lesson.design, material.copies[0], readouts[0].sd) if readouts else None
            parts = {name: getattr(lesson.pattern, name) for name in type(lesson.pattern).model_fields}
            variant = Variant(**parts, verifier=verifier, onset=lesson.onset, readouts=readouts, held=held)
            return Outcome(lesson.design, variant, validation, errors)

        middle = sum(span) / 2
        scans = self._each("finding near misses", (span[0], middle), scan, range(len(material.copies)))
        return self._each("setting thresholds", (middle, span[1]), finish, range(len(lessons)))

    def _each(
        self, what: str, span: tuple[float, float], work: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> list[Result]:
        listed, results = list(jobs), []
        for result in self._pool.map(work, listed):
            results.append(result)
            self._report(what, span[0] + (span[1] - span[0]) * len(results) / len(listed))
        return results
