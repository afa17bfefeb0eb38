"""The boards that can be used, and finding their corners in a picture."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from gestured.capture.camera.pictures.picture import Image
from gestured.errors import InputError
from gestured.support.arrays import Floats

MARKER_SHARE = 0.75
_FEWEST_CORNERS = 6
_MOST_ACROSS = 40
_REFINE_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-3)
_DICTIONARIES = {
    name.removeprefix("DICT_").upper(): getattr(cv2.aruco, name)
    for name in dir(cv2.aruco)
    if name.startswith("DICT_")
}


@dataclass(frozen=True)
class Chessboard:
    """`columns` and `rows` count the inner corners, where four squares meet."""

    columns: int
    rows: int
    square_m: float

    def __post_init__(self) -> None:
        _check_grid(self.columns, self.rows, self.square_m)

    def __str__(self) -> str:
        return f"chessboard with {self.columns}x{self.rows} inner corners"


@dataclass(frozen=True)
class Charuco:
    """`columns` and `rows` count squares. The defaults fit both A4 and Letter paper."""

    columns: int = 6
    rows: int = 4
    square_m: float = 0.042
    #: Each of OpenCV's dictionaries begins with the smaller ones of its kind, so this also reads 4X4_50.
    dictionary: str = "4X4_1000"
    #: A marker's side as a share of a square's.
    marker_share: float = MARKER_SHARE

    def __post_init__(self) -> None:
        _check_grid(self.columns, self.rows, self.square_m)
        if (self.columns - 1) * (self.rows - 1) < _FEWEST_CORNERS:
            raise InputError(f"a {self.columns}x{self.rows} board has too few corners; use at least 4x3")
        if not 0.3 <= self.marker_share < 1:
            raise InputError("a marker must be smaller than a square, and at least 0.3 of one")
        if len(self.markers.bytesList) < self.columns * self.rows // 2:
            raise InputError(f"the dictionary {self.dictionary} has too few markers for a board of that size")

    def __str__(self) -> str:
        return f"{self.columns}x{self.rows} ChArUco board with {self.dictionary} markers"

    @cached_property
    def markers(self) -> cv2.aruco.Dictionary:
        name = self.dictionary.upper().removeprefix("DICT_")
        if name not in _DICTIONARIES:
            raise InputError(f"unknown dictionary {self.dictionary!r}; there are {', '.join(_DICTIONARIES)}")
        return cv2.aruco.getPredefinedDictionary(_DICTIONARIES[name])

    def layout(self, *, turned: bool = False, legacy: bool = False) -> cv2.aruco.CharucoBoard:
        """`turned` exchanges columns and rows. `legacy` is how OpenCV before 4.6 drew even rows."""
        shape = (self.rows, self.columns) if turned else (self.columns, self.rows)
        layout = cv2.aruco.CharucoBoard(shape, self.square_m, self.square_m * self.marker_share, self.markers)
        layout.setLegacyPattern(legacy)
        return layout


Board = Charuco | Chessboard


class ChessboardFinder:
    def __init__(self, board: Chessboard) -> None:
        self._shape = board.columns, board.rows
        #: (corners, 3), on the board.
        self.places_m = board.square_m * np.array([(x, y, 0.0) for y, x in np.ndindex(self._shape[::-1])])

    def find(self, greys: Sequence[Image]) -> Floats:
        """(2 cameras, corners, 2) pixels, NaN where not found."""
        left, right = map(self._grid, greys)
        # A chessboard looks the same after half a turn, or a quarter if it is square. Cameras stand upright.
        turns = [turn for k in range(4) if (turn := np.rot90(right, k)).shape == right.shape]
        right = min(turns, key=lambda turn: float(np.var(turn - left, axis=(0, 1)).sum()))
        return np.array([left, right]).reshape(2, -1, 2)

    def _grid(self, grey: Image) -> Floats:
        shape = (*self._shape[::-1], 2)
        flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        for image in (grey, ~grey):
            found, corners = cv2.findChessboardCorners(image, self._shape, flags=flags)
            if found:
                grid = corners.reshape(shape)
                square_px = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
                reach = max(2, round(square_px / 4))  # a window that takes in another edge is drawn to it
                refined = cv2.cornerSubPix(image, corners, (reach, reach), (-1, -1), _REFINE_UNTIL)
                return np.asarray(refined, np.float64).reshape(shape)
        return np.full(shape, np.nan)


class CharucoFinder:
    """Tries each way in which the board may have been printed, until one of them is seen."""

    def __init__(self, board: Charuco) -> None:
        self._markers = cv2.aruco.ArucoDetector(board.markers)
        self._inversions = [False, True]
        self._layouts = [
            cv2.aruco.CharucoDetector(board.layout(turned=turned, legacy=legacy))
            for legacy, turned in itertools.product((False, True), repeat=2)
        ]

    @property
    def places_m(self) -> Floats:
        """(corners, 3), on the board. They are settled once it has been found."""
        return np.asarray(self._layouts[0].getBoard().getChessboardCorners(), np.float64).reshape(-1, 3)

    def find(self, greys: Sequence[Image]) -> Floats:
        """(2 cameras, corners, 2) pixels, NaN where not found."""
        return np.array([self._corners(grey) for grey in greys])

    def _corners(self, grey: Image) -> Floats:
        pixels = np.full((len(self.places_m), 2), np.nan)
        for inverted in self._inversions:
            image = ~grey if inverted else grey
            outlines, names, _ = self._markers.detectMarkers(image)
            for layout in self._layouts if len(outlines) > 1 else ():
                corners, rows, _, _ = layout.detectBoard(image, None, None, outlines, names)
                if _fix_a_plane(layout.getBoard(), rows):
                    self._inversions, self._layouts = [inverted], [layout]
                    pixels[rows.ravel().astype(int)] = corners.reshape(-1, 2)
                    return pixels
        return pixels


def finder_for(board: Board) -> CharucoFinder | ChessboardFinder:
    return CharucoFinder(board) if isinstance(board, Charuco) else ChessboardFinder(board)


def _fix_a_plane(layout: cv2.aruco.CharucoBoard, rows: cv2.typing.MatLike | None) -> bool:
    """Whether these corners have a homography: no line holds them all, nor all but one."""
    if rows is None or len(rows) < _FEWEST_CORNERS:
        return False
    return not any(
        layout.checkCharucoCornersCollinear(cast(Image, np.delete(rows, left_out, axis=0)))
        for left_out in range(len(rows))
    )


def _check_grid(columns: int, rows: int, square_m: float) -> None:
    if not (min(columns, rows) >= 3 and max(columns, rows) <= _MOST_ACROSS):
        raise InputError(f"a board is from 3 to {_MOST_ACROSS} across, not {columns}x{rows}")
    if not 0.003 <= square_m <= 0.5:
        raise InputError(f"a square is from 3 to 500 mm, not {1000 * square_m:g} mm")
