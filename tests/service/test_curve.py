import shutil
import stat
import subprocess

from gestured.protocol.client import Client
from tests.commands import GESTURED
from tests.service.harness import gestured


def test_only_listed_clients_can_read_and_reload_lists_more(start, scratch):
    assert gestured("keys", "kiosk", "listed", "stranger", "--out", scratch).returncode == 0
    assert stat.S_IMODE((scratch / "kiosk.key_secret").stat().st_mode) == 0o600
    (clients := scratch / "clients").mkdir()
    shutil.copy(scratch / "listed.key", clients)
    daemon = start(config=f'[curve]\nsecret_key = "{scratch}/kiosk.key_secret"\nclients = "{clients}"')

    def client(name):
        keys = {"secret_key": scratch / f"{name}.key_secret", "server_key": scratch / "kiosk.key"}
        return Client(daemon.endpoint, topics="status", **keys if name else {})

    with client("stranger") as stranger, client(None) as keyless, client("listed") as listed:
        assert listed.receive() and listed.receive()
        assert stranger.receive(0.1) is None
        assert keyless.receive(0.1) is None
    with Client(f"ipc://{daemon.folder}/control.messages", topics="status") as page:
        assert page.receive()

    shutil.copy(scratch / "stranger.key", clients)
    daemon.control.reload()
    keys = ["--secret-key", "stranger.key_secret", "--server-key", "kiosk.key"]
    with subprocess.Popen(
        [*GESTURED, "listen", daemon.endpoint, *keys], stdout=subprocess.PIPE, cwd=scratch
    ) as listen:
        line = listen.stdout.readline()
        listen.terminate()
    assert line
    daemon.process.terminate()
    assert daemon.process.wait() == 0


def test_keys_are_not_overwritten_unasked(scratch):
    gestured("keys", "kiosk", "--out", scratch)
    before = (scratch / "kiosk.key_secret").read_text()
    assert gestured("keys", "kiosk", "--out", scratch).returncode == 2
    assert (scratch / "kiosk.key_secret").read_text() == before
