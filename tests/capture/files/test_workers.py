import subprocess
import sys

import psutil

from tests.service.harness import is_gone, wait_for

SLEEPERS = """
import time
from gestured.capture.files.workers import run_in_workers
for _ in run_in_workers(time.sleep, [(0,), (100,), (100,)], 2):
    print("working", flush=True)
"""


def test_workers_do_not_outlive_a_command_that_is_killed():
    with subprocess.Popen([sys.executable, "-c", SLEEPERS], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        children = psutil.Process(command.pid).children()
        command.kill()
    assert len(children) >= 2
    wait_for(lambda: all(map(is_gone, children)))
