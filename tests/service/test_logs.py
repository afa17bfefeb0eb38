import logging
import os
import subprocess
import sys

from gestured.service.logs import Repeats


def record(text, created=0.0):
    return logging.makeLogRecord({"msg": text, "created": created})


def test_fault_that_repeats_for_a_day_takes_17_lines_and_hides_no_other():
    repeats = Repeats()
    passed = list(filter(repeats.filter, (record(f"lost after {s} s", s) for s in range(86_400))))
    assert len(passed) == 17
    assert passed[-1].getMessage() == "lost after 65535 s (65536 times so far)"
    assert repeats.filter(record("another fault", 86_400))
    assert repeats.filter(record("lost after 1 s", 2 * 86_400))


def test_journal_gets_a_priority_on_each_line(scratch):
    code = "from gestured.service.logs import *; log_to_stderr(); logging.error('one\\ntwo')"
    with (scratch / "journal").open("w") as journal:
        stream = os.fstat(journal.fileno())
        env = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        subprocess.run([sys.executable, "-c", code], stderr=journal, env=env, check=True)
    assert (scratch / "journal").read_text() == "<3>one\n<3>two\n"
