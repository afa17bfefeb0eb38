"""A file's frames in our units and axes, or a refusal before any is given out."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, ROW
from gestured.motion.checks.clock import MINUTES_ABOVE_HZ, OrderCheck, judge_clock, usual_step
from gestured.motion.checks.input import Verdict, judge_body
from gestured.motion.checks.unit import BODY_BONES, bone_lengths
from gestured.motion.conventions import is_placeholder
from gestured.motion.formats.block import Block
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.support.arrays import Floats

#: The frames that are read ahead at most, and how many of each block stand for it.
_MOST_HELD_FRAMES = 65_536
_SAMPLES_A_BLOCK = 256
_MOST_SAMPLES = 1024
_SHOULDERS = "left_shoulder", "right_shoulder"
_WRISTS = [ROW["left_wrist"], ROW["right_wrist"]]


def checked(
    path: Path, blocks: Iterator[Block], mapping: FileMapping, say: Callable[[str], None]
) -> Iterator[Block]:
    order = OrderCheck(path)
    previous = None
    for block in _converted(path, blocks, mapping, say):
        order.add(block.recording.t, block.lines)
        if previous:
            yield previous
        previous = block
    order.finish()
    if previous:
        yield previous


def _converted(
    path: Path, blocks: Iterator[Block], mapping: FileMapping, say: Callable[[str], None]
) -> Iterator[Block]:
    """Blocks are held back until the body has shown its axes. Later ones may clear a doubt."""
    samples: list[Floats] = []
    said, step = "", None
    while held := _read_ahead(blocks, samples, mapping):
        step = usual_step(held[0].recording.t) if step is None else step
        verdict = judge_body(_pooled(samples), mapping, held[0].origin)
        verdict = _with_clock(verdict, step, held, mapping)
        message = verdict.explain(mapping_path(path).name) if verdict.findings else ""
        if verdict.is_refusal:
            # Rows out of order and rounded times spoil the usual step, so they are named first.
            OrderCheck(path).check_steps(held[0].recording.t, held[0].lines[0])
            raise InputError(f"{path}: {message}")
        if message and message != said:
            say(said := message)
        for block in chain(held, blocks if verdict.is_complete else ()):
            yield block._replace(recording=verdict.conventions.convert(block.recording))
        samples = [_pooled(samples)]


def _read_ahead(blocks: Iterator[Block], samples: list[Floats], mapping: FileMapping) -> list[Block]:
    """Until the frames are plainly in our axes. A sample of each block is added to `samples`."""
    held: list[Block] = []
    for block in blocks:
        points = block.recording.points
        held.append(block)
        samples.append(points[:: max(1, len(points) // _SAMPLES_A_BLOCK), : len(BODY_POINTS)])
        if sum(len(each.lines) for each in held) >= _MOST_HELD_FRAMES:
            break
        # Ever more rarely, and never at the end of the file, which is judged in any case.
        if block.fraction == 1 or len(held).bit_count() > 1:
            continue
        verdict = judge_body(_pooled(samples), mapping, block.origin)
        if verdict.is_complete and not any("axes" in finding.settings for finding in verdict.findings):
            break
    return held


def _pooled(samples: list[Floats]) -> Floats:
    """An even share of the frames that show anything."""
    points = np.concatenate(samples)
    points = points[np.isfinite(points[..., 0]).any(axis=1)]
    return points[:: max(1, len(points) // _MOST_SAMPLES)]


def _with_clock(verdict: Verdict, step: float, held: list[Block], mapping: FileMapping) -> Verdict:
    if mapping.time_unit:
        return verdict
    if mapping.rate and step >= 1 and step.is_integer():
        counting = verdict.conventions.model_copy(update={"time_unit": 1 / mapping.rate})
        return verdict._replace(conventions=counting)
    if step * MINUTES_ABOVE_HZ > 1:
        return verdict.including(judge_clock(step))
    wrists = np.concatenate([block.recording.points[:, _WRISTS] for block in held])
    wrists[is_placeholder(wrists)] = np.nan
    if np.isnan(wrists[..., 2]).all():  # In 2-D, only the shoulders give a scale.
        widths = bone_lengths(held[0].recording.points[..., :2], _SHOULDERS)
        wrists = wrists[..., :2] * (BODY_BONES[_SHOULDERS] / np.median(widths) if len(widths) else np.nan)
    return verdict.including(judge_clock(step, wrists * verdict.conventions.metres))
