import subprocess

import pytest

from tests.commands import GESTURED
from tests.web.conftest import browser, page  # noqa: F401


@pytest.fixture
def label(tmp_path):
    """Starts `gestured label` in the test's folder. The process has the page's address as `url`."""
    started = []

    def label(*arguments, port=0):
        command = [*GESTURED, "label", *map(str, arguments), "--no-browser", "--port", str(port)]
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        started.append(process)
        process.url = process.stdout.readline().strip()
        assert process.url.startswith("http://127.0.0.1:")
        return process

    yield label
    for process in started:
        process.kill()
        process.communicate()
