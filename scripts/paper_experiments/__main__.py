"""Print our results beside the paper's, and draw its figures: python -m scripts.paper_experiments"""

import argparse
from pathlib import Path

from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from scripts.paper_experiments import direct, directions, figures, noise, pointing, size

#: Each with its number of random splits for each person.
EXPERIMENTS = {
    "1. Size": (size, 50),
    "2. Point or direct": (direct, 5),
    "3. Pointing at a plane": (pointing, 5),
    "4. Pointing in any direction": (directions, 5),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.paper_experiments", description=__doc__)
    parser.add_argument("--people", type=int, default=10, help="how many to simulate (default 10)")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="write experiment_*.png here")
    parser.add_argument(
        "--noise", type=Path, nargs="+", metavar="LABELS", help="only measure recordings' noise"
    )
    arguments = parser.parse_args()
    if arguments.people < 1:
        parser.error("--people must be at least 1")
    if arguments.noise:
        for labels in arguments.noise:
            print(f"{labels}: {1000 * noise.measure_m(labels):.1f} mm")
        return
    results = []
    for title, (experiment, splits) in EXPERIMENTS.items():
        seeds = track(range(arguments.people), title, console=Console(stderr=True), transient=True)
        results.append([experiment.run(seed, splits) for seed in seeds])
        print(f"## {title}\n\n| | Paper | Simulated people |\n|---|---|---|")
        print(*(f"| {' | '.join(row)} |" for row in experiment.rows(results[-1])), "", sep="\n", flush=True)
    if arguments.figures:
        draw(arguments.figures, *results)


def draw(
    folder: Path,
    sizes: list[size.Size],
    directs: list[direct.Direct],
    planes: list[pointing.Pointing],
    spheres: list[directions.Directions],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in {
        "size": figures.size_figure(sizes),
        "confusions": figures.confusion_figure(directs),
        "ellipses": figures.ellipse_figure(directs[0]),
        "pointing": figures.pointing_figure(planes),
        "streams": figures.stream_figure(planes[0], spheres[0]),
        "directions": figures.directions_figure(spheres),
    }.items():
        figures.save(figure, folder / f"experiment_{name}.png")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
