import subprocess

import psutil

from tests.commands import GESTURED
from tests.service.harness import Subscriber, gestured, is_gone, wait_for


def test_daemon_that_is_refused_or_killed_is_started_again_until_it_is_stopped(scratch, show):
    config, log, endpoint = scratch / "kiosk.toml", scratch / "logs" / "kiosk.log", f"ipc://{scratch}/out"
    config.write_text("devise = 1")
    command = ["supervise", "--config", config, "--log", log]
    subscriber = Subscriber(endpoint, "status")
    with subprocess.Popen([*GESTURED, *command]) as supervisor, subscriber.socket:
        try:
            wait_for(lambda: log.exists() and "devise" in log.read_text())
            config.write_text(f'publish = "{endpoint}"\n{show.looping()}')
            run = subscriber.next("status", state="ok")["run"]
            assert "is running already" in gestured(*command).stderr
            processes = psutil.Process(supervisor.pid).children(recursive=True)
            processes[0].kill()
            subscriber.next("status", state="ok", where=lambda status: status["run"] != run)
            processes += psutil.Process(supervisor.pid).children(recursive=True)
            gestured("stop", endpoint, check=True)
            assert supervisor.wait() == 0
        finally:
            supervisor.kill()
    assert all(map(is_gone, processes))
    assert "the daemon process died" in log.read_text()
    assert log.read_text().count("INFO publishing") == 2
