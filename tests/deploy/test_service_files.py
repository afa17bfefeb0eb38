import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gestured.service.config import load_config

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture
def systemd_analyze():
    return shutil.which("systemd-analyze") or pytest.skip("needs systemd-analyze")


def test_systemd_has_nothing_to_say_against_the_unit(systemd_analyze, tmp_path):
    unit = tmp_path / "gestured.service"
    text = (DEPLOY / unit.name).read_text()
    (tmp_path / "bin").symlink_to(Path(sys.executable).parent)  # whose own path may hold a space
    unit.write_text(text.replace("/opt/gestured/current", str(tmp_path)))
    result = subprocess.run([systemd_analyze, "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr  # an unknown key is only a warning


def test_unit_exposes_under_two_of_systemds_ten_points(systemd_analyze):
    command = [systemd_analyze, "security", "--offline=true", "--threshold=20", DEPLOY / "gestured.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_unit_makes_the_folder_of_the_kiosk_configurations_control_socket():
    unit = configparser.ConfigParser(strict=False)
    unit.read(DEPLOY / "gestured.service")
    kiosk = load_config(DEPLOY.parent / "config/kiosk.toml")
    assert kiosk.control.parent == Path("/run", unit["Service"]["RuntimeDirectory"])


def test_container_is_read_only_and_reachable_from_the_hosts_loopback_alone():
    service = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["gestured"]
    port = load_config(DEPLOY / "container.toml").publish.rpartition(":")[2]
    assert service["ports"] == [f"127.0.0.1:{port}:{port}"]
    assert service["read_only"]
    assert not {"network_mode", "privileged", "user"} & service.keys()
