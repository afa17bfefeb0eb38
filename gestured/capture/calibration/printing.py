"""A ChArUco board on a page, at its true size."""

import io
import itertools
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

from gestured.capture.calibration.board import Charuco
from gestured.errors import InputError
from gestured.support.storage import write_atomically

_FORMATS = ("pdf", "svg", "png")
_PAPERS_MM = {"A4": (297, 210), "A3": (420, 297), "A2": (594, 420), "A1": (841, 594), "A0": (1189, 841)}
_MARGIN_MM = 12
_INCH_MM = 25.4
_PNG_DPI = 200


def print_board(path: Path | str, board: Charuco | None = None, *, overwrite: bool = False) -> str:
    """Write the board on the smallest paper that holds it, and give that paper's name."""
    path, board = Path(path), board or Charuco()
    if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise InputError(f"{path} must end in one of .{', .'.join(_FORMATS)}")
    extent_mm = 1000 * board.square_m * np.array([board.columns, board.rows])
    paper, page_mm = _paper_for(*extent_mm)
    figure = Figure(figsize=(page_mm[0] / _INCH_MM, page_mm[1] / _INCH_MM))
    left, bottom = (page_mm - extent_mm) / 2
    to_page = (
        Affine2D().scale(*extent_mm).translate(left, bottom).scale(1 / _INCH_MM) + figure.dpi_scale_trans
    )
    figure.add_artist(PathPatch(_ink(board), transform=to_page, facecolor="black", linewidth=0, snap=False))
    caption = (
        f"{board}. Print at 100% and fix it to something flat. {board.columns} squares must measure "
        f"{extent_mm[0]:g} mm; if not, give the true side of one as --square-mm."
    )
    figure.text(0.5, (bottom - 8) / page_mm[1], caption, fontsize=6, horizontalalignment="center")
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=_PNG_DPI)
    write_atomically(path, content.getvalue(), overwrite=overwrite)
    return paper


def _paper_for(width_mm: float, height_mm: float) -> tuple[str, tuple[int, int]]:
    for name, (long, short) in _PAPERS_MM.items():
        page = (long, short) if width_mm >= height_mm else (short, long)
        if min(page[0] - width_mm, page[1] - height_mm) >= 2 * _MARGIN_MM:
            return name, page
    raise InputError(
        f"a board of {width_mm:g} by {height_mm:g} mm does not fit on A0; choose smaller squares"
    )


def _ink(board: Charuco) -> Outline:
    """The black parts, in a unit square. As one outline, they print without seams."""
    square_px = 40 * (board.markers.markerSize + 2)
    width, height = square_px * board.columns, square_px * board.rows
    black = np.asarray(board.layout().generateImage((width, height)))[::-1] < 128
    changes = [0, *np.flatnonzero((black[1:] != black[:-1]).any(axis=1)) + 1, height]
    boxes = [
        [(start, low), (end, low), (end, high), (start, high)]
        for low, high in itertools.pairwise(changes)
        for start, end in np.flatnonzero(np.diff(black[low], prepend=False, append=False)).reshape(-1, 2)
    ]
    return Outline.make_compound_path_from_polys(np.array(boxes) / (width, height))
