"""Converting a file's frames to our units and axes, or refusing the file before any frame is given out."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, WRISTS
from gestured.motion.checks.clock import MINUTES_ABOVE_HZ, OrderCheck, infer_time_unit, usual_step
from gestured.motion.checks.diagnosis import Diagnosis, diagnose
from gestured.motion.checks.unit import BODY_BONES, bone_lengths
from gestured.motion.conventions import placeholders
from gestured.motion.formats.block import Block
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.support.arrays import Floats

#: The most frames that are read ahead, and the most that are sampled from one block and from all.
_MOST_HELD_FRAMES = 65_536
_SAMPLES_A_BLOCK = 256
_MOST_SAMPLES = 1024
_SHOULDER_BONE = "left_shoulder", "right_shoulder"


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
        diagnosis = diagnose(_pooled(samples), mapping, held[0].traits)
        diagnosis = _with_clock(diagnosis, step, held, mapping)
        message = diagnosis.explain(mapping_path(path).name) if diagnosis.findings else ""
        if diagnosis.is_refusal:
            # Rows out of order and rounded times spoil the usual step, so they are named first.
            OrderCheck(path).check_steps(held[0].recording.t, held[0].lines[0])
            raise InputError(f"{path}: {message}")
        if message and message != said:
            say(said := message)
        for block in chain(held, blocks if diagnosis.is_complete else ()):
            yield block._replace(recording=diagnosis.conventions.convert(block.recording))
        samples = [_pooled(samples)]


def _read_ahead(blocks: Iterator[Block], samples: list[Floats], mapping: FileMapping) -> list[Block]:
    """Read until the frames are plainly in our axes, or up to the limit. Adds to `samples` as it goes."""
    held: list[Block] = []
    for block in blocks:
        points = block.recording.points
        held.append(block)
        samples.append(points[:: max(1, len(points) // _SAMPLES_A_BLOCK), : len(BODY_POINTS)])
        if sum(len(each.lines) for each in held) >= _MOST_HELD_FRAMES:
            break
        # Check after 1, 2, 4, 8 … blocks, but not at the end of the file, where the caller does.
        if block.fraction == 1 or len(held).bit_count() > 1:
            continue
        diagnosis = diagnose(_pooled(samples), mapping, block.traits)
        if diagnosis.is_complete and not any("axes" in finding.settings for finding in diagnosis.findings):
            break
    return held


def _pooled(samples: list[Floats]) -> Floats:
    """An evenly spaced sample of the frames that show any point."""
    points = np.concatenate(samples)
    points = points[np.isfinite(points[..., 0]).any(axis=1)]
    return points[:: max(1, len(points) // _MOST_SAMPLES)]


def _with_clock(diagnosis: Diagnosis, step: float, held: list[Block], mapping: FileMapping) -> Diagnosis:
    if mapping.time_unit:
        return diagnosis
    if mapping.rate and step >= 1 and step.is_integer():
        counting = diagnosis.conventions.model_copy(update={"time_unit": 1 / mapping.rate})
        return diagnosis._replace(conventions=counting)
    if step * MINUTES_ABOVE_HZ > 1:
        return diagnosis.including(infer_time_unit(step))
    wrists = np.concatenate([block.recording.points[:, WRISTS] for block in held])
    wrists[placeholders(wrists)] = np.nan
    if np.isnan(wrists[..., 2]).all():  # In 2-D, only the shoulders give a scale.
        widths = bone_lengths(held[0].recording.points[..., :2], _SHOULDER_BONE)
        wrists = wrists[..., :2] * (BODY_BONES[_SHOULDER_BONE] / np.median(widths) if len(widths) else np.nan)
    return diagnosis.including(infer_time_unit(step, wrists * diagnosis.conventions.metres))
