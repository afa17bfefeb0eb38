"""Print gestured's accuracy on public recordings of real people. docs/accuracy.md gives the method."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from accuracy_rows import bundled, cameras, cursor, pointing, shapes, steadiness, tapping, trained, video
from accuracy_rows.bench import Bench, Row

from gestured.errors import InputError

ROWS = {
    "pointing": pointing.strangers,
    "pointing-wrist": pointing.wrist_only,
    "pointing-own": pointing.own_examples,
    "pointing-spotting": pointing.spotting,
    "pointing-daemon": pointing.through_the_daemon,
    "slideshow": trained.slideshow,
    "sfinge3d": trained.sfinge3d,
    "shrec21": trained.shrec21,
    "photographs": trained.photographs,
    "msrc12": trained.msrc12,
    "utd": trained.utd_strangers,
    "utd-one-example": trained.utd_one_example,
    "utd-eight-takes": trained.utd_eight_takes,
    "utd-neighbours": trained.utd_neighbours,
    "grasp": trained.grasp,
    "shapes-stills": shapes.stills,
    "shapes-close-ups": shapes.close_ups,
    "shapes-held": shapes.held,
    "camera-small-hands": cameras.small_hands,
    "camera-turned": cameras.turned,
    "camera-changes": cameras.changes,
    "camera-bystander": cameras.bystander,
    "camera-stereo": cameras.stereo,
    "bundled-video": video.actions,
    "bundled-signs": video.sign_language,
    "bundled-point": bundled.point,
    "bundled-size": bundled.size,
    "bundled-swipes": bundled.swipes,
    "bundled-false-alarms": bundled.false_alarms,
    "bundled-children": bundled.adults_and_children,
    "bundled-simulated": bundled.simulated_conditions,
    "cursor-appears": cursor.arm_already_out,
    "cursor-unmeant": cursor.unmeant,
    "cursor-presses": cursor.presses,
    "cursor-steadiness": steadiness.rows,
    "cursor-tapping": tapping.rows,
}
GROUPS = ("bundled", "cursor")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds one folder for each data set")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[*ROWS, *GROUPS],
        metavar="ROW",
        help=f"{', '.join(GROUPS)}, or any of {', '.join(ROWS)}",
    )
    parser.add_argument("--models", type=Path, help="models to measure in place of the bundled ones")
    parser.add_argument("--folds", type=int, help="stop after this many folds, for a quick look")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the labels and models")
    args = parser.parse_args()
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    if args.keep and args.keep.exists():
        parser.error(f"{args.keep} already exists")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data.resolve(), (args.keep or Path(scratch)).resolve(), args.models, args.folds)
        names = [n for n in ROWS if not args.only or n in args.only or _group(n) in args.only]
        print("| Work | Measured | Baseline | Target |\n|---|---|---|---|")
        measured = [_print_rows(name, bench) for name in names]
    return 0 if all(measured) else 1


def _group(name: str) -> str | None:
    return next((group for group in GROUPS if name.startswith(group)), None)


def _print_rows(name: str, bench: Bench) -> bool:
    """One failure must not cost the other rows."""
    began = time.monotonic()
    try:
        for row in ROWS[name](bench):
            print(row, flush=True)
    except InputError as error:
        print(Row(name, "not measured"), flush=True)
        print(f"{name}: {error}", file=sys.stderr)
        return False
    print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
    return True


if __name__ == "__main__":
    sys.exit(main())
