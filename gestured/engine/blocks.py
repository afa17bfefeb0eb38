"""Packs tracks of one kind and stride into blocks, one track to a lane.

Every kind of model reaches the window in one form. In bits, state j's log ratio for a frame is

    c_j − |u_j − φ_j(θ)|²

where c_j and the M values u_j depend only on the frame, and are kept in a ring, while the means φ_j depend
only on θ. Kernels see θ scaled so that its bounds are −1 and 1.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured.engine.grids import PLACE, Arena, contents
from gestured.engine.lanes import WIDTH
from gestured.engine.track import IMPOSSIBLE, WINDOW, Layout, Track
from gestured.support.arrays import Floats, Singles


class Tables(NamedTuple):
    """What a kind of model makes of one track."""

    frame: Floats  # (…, WIDTH): turns a frame into c and u. Here the lanes are this one track's states
    weights: Floats  # turns θ into φ. A block pads every axis with zeros
    terms: int = 0  # M
    components: int = 0  # K: how many background densities the kernel adds up
    units: int = 0  # H: working values that each state needs on the way to φ


Member = tuple[Track, Tables]


_COUNTS = [
    "first_lane",
    "first_track",
    "lanes",
    "stride",
    "states",
    "terms",
    "parameters",
    "steps",
    "rows_seen",
]
_GRIDS = [
    # The models
    "log_stay",  # (N,)
    "log_enter",  # (N,) from the state before
    "is_last",  # (N,)
    "centre",  # (d,) of the bounds
    "half_range",  # (d,)
    "weights",
    # What lasts from row to row
    "ring",  # (stride, N, 1 + M, WINDOW): c, then u
    "age",  # (1,): rows since the last one with a missing feature
    "theta",  # (d,)
    # Working space, which blocks of any shape share so that it stays in the processor's cache
    "frame",  # (D,)
    "frame_terms",  # (1 + M,)
    "components",  # (K,)
    "means",  # (N, M): φ
    "slopes",  # (N, M, d): ∂φ/∂θ
    "log_ratios",  # (N, WINDOW)
    "posteriors",  # (N, WINDOW): γ
    "reach",  # (N,): log α
    "flow",  # (N,): γ at one frame
    "score",  # (1,)
    "occupancy",  # (N,): Σ γ
    "ratio",  # (N,)
    "pull",  # (N, M): Σ γ (u − φ)
    "units",  # (N, H): a network's activations
    "trial",  # (N, M): φ at another θ
    "origin",  # (d,): θ before a step
    "curvature",  # (d, d)
    "gradient",  # (d,)
    "system",  # (d, d + 1)
    "held",  # (d,)
]
BLOCK = np.dtype([(name, np.int64) for name in _COUNTS] + [(name, PLACE) for name in _GRIDS])
TRACK = np.dtype(
    [
        ("features", np.int64),
        ("states", np.int64),
        ("terms", np.int64),
        ("components", np.int64),
        ("columns", PLACE),
        ("table", PLACE),
    ]
)

Record = Any  # one BLOCK or TRACK, whose fields compiled code reads as attributes
Records = NDArray[Any]


class Packed(NamedTuple):
    """The first arguments of a kind's kernel."""

    memory: Singles
    blocks: Records
    tracks: Records

    def forget(self) -> None:
        """Return to the state before the first row."""
        self.blocks["rows_seen"] = 0
        for block in self.blocks:
            contents(self.memory, block["age"])[:] = contents(self.memory, block["theta"])[:] = 0.0


def pack(groups: Sequence[Sequence[Member]], first_lane: int, layout: Layout, steps: int) -> Packed:
    """Make a block of each group. Their results go to consecutive lanes from `first_lane`."""
    arena = Arena()
    members = [member for group in groups for member in group]
    tracks = np.array([_track(arena, *member) for member in members], TRACK)
    working_space = _working_space(arena, members, layout)
    blocks = np.zeros(len(groups), BLOCK)
    for block, group in zip(blocks, groups, strict=True):
        for name, value in (working_space | _block(arena, group, layout)).items():
            block[name] = value
    blocks["steps"] = steps
    blocks["first_track"] = np.cumsum(blocks["lanes"]) - blocks["lanes"]
    blocks["first_lane"] = first_lane + blocks["first_track"]
    return Packed(arena.memory(), blocks, tracks)


def centre_and_half_range(track: Track) -> tuple[Floats, Floats]:
    low, high = track.chain.bounds.T
    return (low + high) / 2, (high - low) / 2


def in_lanes(values: Floats) -> Floats:
    """Cut the first axis into vectors: (units, …) becomes (chunks, …, WIDTH), padded with zeros."""
    padded = np.concatenate([values, np.zeros((-len(values) % WIDTH, *values.shape[1:]))])
    return np.moveaxis(padded.reshape(-1, WIDTH, *values.shape[1:]), 1, -1)


def _side_by_side(arrays: Sequence[Floats], shape: tuple[int, ...] = ()) -> Floats:
    """One array to a lane, each padded to `shape`, which by default is the smallest that holds them all."""
    stacked = np.zeros((*(shape or np.max([array.shape for array in arrays], axis=0)), WIDTH))
    for lane, array in enumerate(arrays):
        stacked[..., lane][tuple(slice(size) for size in array.shape)] = array
    return stacked


def _log2(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log2(probabilities), IMPOSSIBLE)


def _track(arena: Arena, track: Track, tables: Tables) -> tuple[Any, ...]:
    columns = arena.add(np.repeat(np.array(track.columns)[:, None], WIDTH, axis=1))
    states = len(track.chain.transitions)
    return len(track.columns), states, tables.terms, tables.components, columns, arena.add(tables.frame)


def _block(arena: Arena, group: Sequence[Member], layout: Layout) -> dict[str, Any]:
    tracks, tables = zip(*group, strict=True)
    transitions = [track.chain.transitions for track in tracks]
    centres, half_ranges = zip(*map(centre_and_half_range, tracks), strict=True)
    stride, states, terms = tracks[0].stride, max(map(len, transitions)), max(table.terms for table in tables)
    theta_rows = (layout.occupancy - layout.theta,)
    return {
        "lanes": len(group),
        "stride": stride,
        "states": states,
        "terms": terms,
        "parameters": max(map(len, centres)),
        "log_stay": arena.add(_log2(_side_by_side([a.diagonal() for a in transitions]))),
        "log_enter": arena.add(_log2(_side_by_side([np.append(1.0, a.diagonal(1)) for a in transitions]))),
        "is_last": arena.add(_side_by_side([np.eye(len(a))[-1] for a in transitions])),
        "centre": arena.add(_side_by_side(centres, shape=theta_rows)),
        "half_range": arena.add(_side_by_side(half_ranges, shape=theta_rows)),
        "weights": arena.add(_side_by_side([table.weights for table in tables])),
        "ring": arena.zeros(stride, states, 1 + terms, WINDOW),
        "age": arena.zeros(1),
        "theta": arena.zeros(*theta_rows),
    }


def _working_space(arena: Arena, members: Sequence[Member], layout: Layout) -> dict[str, tuple[int, ...]]:
    tracks, tables = zip(*members, strict=True)
    n, d, m = (
        layout.ratio - layout.occupancy,
        layout.occupancy - layout.theta,
        max(table.terms for table in tables),
    )
    shapes = {
        "frame": (max(len(track.columns) for track in tracks),),
        "frame_terms": (1 + m,),
        "components": (max(table.components for table in tables),),
        "units": (n, max(table.units for table in tables)),
        "slopes": (n, m, d),
        "score": (1,),
        "curvature": (d, d),
        "system": (d, d + 1),
        **dict.fromkeys(["means", "pull", "trial"], (n, m)),
        **dict.fromkeys(["log_ratios", "posteriors"], (n, WINDOW)),
        **dict.fromkeys(["reach", "flow", "occupancy", "ratio"], (n,)),
        **dict.fromkeys(["origin", "gradient", "held"], (d,)),
    }
    return {name: arena.zeros(*shape) for name, shape in shapes.items()}
