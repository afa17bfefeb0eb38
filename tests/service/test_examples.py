import os
import re
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_each_python_example_reacts_to_gestures(start, show, scratch):
    daemons = [start(config=show.looping(20) + f'device = "{name}"') for name in ("lobby", "shop")]
    first, second = (daemon.endpoint for daemon in daemons)
    (scratch / "playerctl").write_text('#!/bin/sh\necho "$@"\n')
    (scratch / "playerctl").chmod(0o755)
    env = os.environ | {"PATH": f"{scratch}:{os.environ['PATH']}"}
    cases = [
        ("plain_pyzmq.py", [first], [r"size \{'size_m': 0\.\d+\}"]),
        ("typed_client.py", [first], [r"-?\d+° ± \d+°"]),
        ("asyncio_fleet.py", [first, second], ["lobby: point", "shop: point"]),
        ("media_keys.py", [first], ["next", "previous", r"volume 0\.1\+", r"volume 0\.1-"]),
    ]
    examples = [
        subprocess.Popen(
            [sys.executable, EXAMPLES / name, *endpoints], stdout=subprocess.PIPE, text=True, env=env
        )
        for name, endpoints, _ in cases
    ]
    try:
        for example, (name, _, awaited) in zip(examples, cases, strict=True):
            while awaited:
                line = example.stdout.readline().strip()
                assert line, name
                awaited = [pattern for pattern in awaited if not re.fullmatch(pattern, line)]
    finally:
        for example in examples:
            example.kill()
            example.communicate()
