import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestured.cli._options import Force
from gestured.errors import InputError

if TYPE_CHECKING:
    from gestured.capture.calibration.board import Board
    from gestured.capture.calibration.result import Calibration


def command(
    left: Annotated[str | None, Argument(help="A camera, a video or a folder of pictures.")] = None,
    right: Annotated[str | None, Argument(help="The other one.")] = None,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write it.")] = Path("calibration.toml"),
    print_to: Annotated[
        Path | None, Option("--print", metavar="FILE", help="Only draw the board, as .pdf, .svg or .png.")
    ] = None,
    board: Annotated[str | None, Option(metavar="CxR", help="Another ChArUco board, in squares.")] = None,
    chessboard: Annotated[str | None, Option(metavar="CxR", help="A chessboard, in inner corners.")] = None,
    square_mm: Annotated[float | None, Option(metavar="MM", help="A square's side, as measured.")] = None,
    marker_mm: Annotated[float | None, Option(metavar="MM", help="If not 3/4 of a square.")] = None,
    dictionary: Annotated[str | None, Option(metavar="NAME", help="If not 4X4, such as 5X5_100.")] = None,
    baseline_m: Annotated[float | None, Option(metavar="M", help="No board: from lens to lens.")] = None,
    arm_m: Annotated[float | None, Option(metavar="M", help="No board: also from shoulder to wrist.")] = None,
    field_of_view_deg: Annotated[
        float | None, Option(metavar="DEG", help="No board: along the picture's longer side, if known.")
    ] = None,
    existing: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Only find up and forward for this calibration.")
    ] = None,
    size: Annotated[str, Option(metavar="WxH", help="The picture size to ask of cameras.")] = "1280x720",
    duration: Annotated[
        float, Option(metavar="S", min=1, help="The longest that cameras are watched in each step.")
    ] = 120,
    force: Force = False,
) -> None:
    """Find where two cameras are, from a printed board or from a person who waves."""
    from gestured.capture.calibration.board import Charuco
    from gestured.capture.calibration.measurements import Measurements
    from gestured.cli._progress import progress_bar
    from gestured.support.storage import check_writable

    printed, measured = (
        (board, chessboard, square_mm, marker_mm, dictionary),
        (baseline_m, arm_m, field_of_view_deg),
    )
    if _any_given(*printed) and _any_given(*measured):
        raise InputError("describe a board, or give measurements in place of one, but not both")
    if existing and _any_given(*printed, *measured, print_to):
        raise InputError("--from keeps the cameras as they were calibrated; leave out the board and lengths")
    using = Measurements(baseline_m or 0, *measured[1:]) if _any_given(*measured) else _board(*printed)
    if print_to:
        from gestured.capture.calibration.printing import print_board

        if left or not isinstance(using, Charuco):
            raise InputError(
                "--print only draws a ChArUco board; leave out cameras, --chessboard and lengths"
            )
        paper = print_board(print_to, using, overwrite=force)
        print(f"Wrote {print_to}. Print it at 100% on {paper} paper, and fix it to something flat.")
        return
    if left is None or right is None:
        raise InputError(
            "name two cameras, videos or folders, as in `gestured calibrate 0 2`. `gestured doctor` lists "
            "the cameras, and `gestured calibrate --print board.pdf` draws the board"
        )
    check_writable(out, overwrite=force)

    from gestured.capture.calibration.procedure import calibrate, orient_calibration
    from gestured.capture.camera.geometry.rig_file import save_rig

    if existing:
        with progress_bar("Calibrating") as report:
            rig = orient_calibration(left, right, existing, duration_s=duration, report=report)
        save_rig(out, rig, overwrite=force)
        print(f"{rig.left.name} and {rig.right.name} are {rig.baseline:.3f} m apart, in the person's axes")
    else:
        with progress_bar("Calibrating") as report:
            calibration = calibrate(
                left, right, using, size=_pair("--size", size), duration_s=duration, report=report
            )
        calibration.save(out, overwrite=force)
        print(_summary(calibration))
    source = "stereo:LEFT,RIGHT" if Path(left).is_dir() else f"stereo:{left},{right}"
    start = shlex.join(["gestured", "run", "--source", source, "--calibration", str(out)])
    print(f"Wrote {out}. Next: {start}", file=sys.stderr)


def _any_given(*options: object) -> bool:
    return any(option is not None for option in options)


def _pair(option: str, text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([1-9]\d{0,3})\s*[xX×]\s*([1-9]\d{0,3})\s*", text)):
        raise InputError(f"{option} takes two whole numbers with an x between them, not {text!r}")
    return int(match[1]), int(match[2])


def _board(
    squares: str | None,
    corners: str | None,
    square_mm: float | None,
    marker_mm: float | None,
    dictionary: str | None,
) -> "Board":
    from dataclasses import replace

    from gestured.capture.calibration.board import Charuco, Chessboard

    if square_mm is None and _any_given(squares, corners):
        raise InputError("measure the side of one square, and give it as --square-mm")
    board = Charuco(dictionary=dictionary) if dictionary else Charuco()
    square_m = board.square_m if square_mm is None else square_mm / 1000
    if corners is not None:
        if _any_given(squares, marker_mm, dictionary):
            raise InputError("a chessboard has no markers; leave out --board, --marker-mm and --dictionary")
        return Chessboard(*_pair("--chessboard", corners), square_m)
    columns, rows = (board.columns, board.rows) if squares is None else _pair("--board", squares)
    board = replace(board, columns=columns, rows=rows, square_m=square_m)
    return board if marker_mm is None else replace(board, marker_share=marker_mm / 1000 / square_m)


def _summary(calibration: "Calibration") -> str:
    from gestured.capture.calibration.coverage import describe
    from gestured.capture.calibration.unknowns import field_of_view_deg

    rig = calibration.rig
    rows = {
        "views": f"{calibration.views} of the {calibration.method}",
        "coverage": describe(calibration.coverage),
        "error": f"{calibration.error_px:.2f} px",
        "lengths": f"uncertain by {calibration.length_doubt:.1%} or more",
        "baseline": f"{rig.baseline:.3f} m",
        "lenses": " and ".join(f"{field_of_view_deg(camera):.0f}°" for camera in rig.cameras) + " wide",
        "axes": "found from the person"
        if rig.oriented
        else "nobody stood there; the first visitor sets them",
    }
    return "\n".join(f"{name:<9} {value}" for name, value in rows.items())
