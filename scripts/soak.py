"""Run the real daemon flat out through days of simulated time, and check that nothing drifts.

    python scripts/soak.py [--days 7]

An hour of a simulated person is replayed in a loop with the clock running on, so the days should be alike.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from gestured import Client
from gestured.evaluation.pairing import pair
from gestured.motion.labels import Take
from gestured.motion.recording_file import write_recording
from gestured.protocol.messages import Detection, Status
from gestured.simulation import perform

CONFIG = """
source = "replay:{folder}/take.csv"
publish = "ipc://{folder}/out"
control = "control"
capture.speed = 0
sources.replay.loop = true
"""
#: What the replay leaves between two passes.
LOOP_GAP_S = 1.0


class Period(NamedTuple):
    """Memory and descriptors are of both processes together, at the period's end."""

    hours: float
    labels: int
    hits: int
    false_alarms: int
    azimuth_error_deg: float
    memory_mb: float
    descriptors: int
    delay_us_per_frame: float


def soak(periods: int, passes: int, take_s: float) -> Iterator[Period]:
    """Each period is `passes` of one take."""
    take = perform(1, take_s)
    pass_s = float(take.recording.t[-1] - take.recording.t[0]) + LOOP_GAP_S
    with tempfile.TemporaryDirectory() as folder:
        write_recording(Path(folder, "take.csv"), take.recording)
        Path(folder, "config.toml").write_text(CONFIG.format(folder=folder))
        command = ["run", "--config", f"{folder}/config.toml", "--wait-for-subscriber"]
        daemon = psutil.Popen([sys.executable, "-m", "gestured", *command], stdin=subprocess.DEVNULL)
        client = Client(
            f"ipc://{folder}/out", topics=("gesture", "status"), on_trouble=_fail, silent_after_s=180
        )
        try:
            for index, (detections, delays_ms) in enumerate(_periods(client, periods, passes * pass_s)):
                offsets_s = [(index * passes + turn) * pass_s for turn in range(passes)]
                yield _measure(take, offsets_s, detections, delays_ms, daemon)._replace(
                    hours=(index + 1) * passes * pass_s / 3600
                )
        finally:
            client.close()
            daemon.terminate()
            daemon.wait()


def drifts(first: Period, last: Period) -> list[str]:
    """What has changed for the worse. Delay is left to the reader, since it depends on the machine's load."""
    limits = {
        "hits": last.hits >= first.hits - 0.005 * first.labels,
        "false alarms": last.false_alarms <= first.false_alarms + 0.005 * first.labels,
        "θ error": last.azimuth_error_deg <= 1.02 * first.azimuth_error_deg,
        "memory": last.memory_mb <= min(first.memory_mb + 5, 300),
        "descriptors": last.descriptors <= first.descriptors + 1,  # The replay's file comes and goes.
    }
    return [name for name, holds in limits.items() if not holds]


def _periods(client: Client, periods: int, period_s: float) -> Iterator[tuple[list[Detection], list[float]]]:
    detections: list[Detection] = []
    delays_ms: list[float] = []
    done = 0
    for message in client:
        if isinstance(message, Status):
            if message.restarts or message.dropped or message.state == "stopped":
                _fail(message)
            delays_ms += [message.delay_ms] * bool(message.delay_ms)
        elif isinstance(message, Detection):
            if message.t >= (done + 1) * period_s:
                yield detections, delays_ms
                detections, delays_ms, done = [], [], done + 1
                if done == periods:
                    return
            detections.append(message)


def _measure(
    take: Take,
    offsets_s: list[float],
    detections: list[Detection],
    delays_ms: list[float],
    daemon: psutil.Process,
) -> Period:
    processes = [daemon, *daemon.children()]
    memory_mb = sum(process.memory_info().rss for process in processes) / 1e6
    descriptors = sum(process.num_fds() for process in processes)
    labels = [
        replace(label, start=label.start + offset_s, end=label.end + offset_s)
        for offset_s in offsets_s
        for label in take.labels
    ]
    hits, _, false_alarms = pair(labels, detections)
    errors = [
        abs(found.theta["azimuth_deg"] - label.theta["azimuth_deg"])
        for label, found in hits
        if label.gesture == "point"
    ]
    delay_us = 1000 * sum(delays_ms) / max(len(delays_ms), 1)
    error_deg = sum(errors) / len(errors)
    return Period(0, len(labels), len(hits), len(false_alarms), error_deg, memory_mb, descriptors, delay_us)


def _fail(trouble: object) -> None:
    raise RuntimeError(f"the soak failed: {trouble}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=int, default=7)
    began, days = time.monotonic(), []
    print(f"| {' | '.join(Period._fields)} |\n|{'---:|' * len(Period._fields)}")
    for day in soak(parser.parse_args().days, passes=24, take_s=3600):
        days.append(day)
        print(f"| {' | '.join(f'{round(value, 3):g}' for value in day)} |", flush=True)
    worse = drifts(days[0], days[-1])
    print(f"\nTook {time.monotonic() - began:.0f} s. Worse on the last day: {', '.join(worse) or 'nothing'}.")
    sys.exit(bool(worse))


if __name__ == "__main__":
    main()
