"""An install that was made by hand, before there was an installer, is upgraded and rolled back."""

from pathlib import Path

from machine import CONFIG, check, hears, runs, shell, unit

OLD, NEW = "0.1.0", Path("/opt/gestured/current").readlink().name
UNDO_THE_INSTALLER = """set -e
systemctl disable --now gestured gestured-browser
rm -r /etc/gestured /usr/local/lib/systemd/system/gestured* /usr/local/sbin/gestured-kiosk
rm /opt/gestured/previous /opt/gestured/install
"""
#: With the networks as that guide left them, unreadable by the service.
THE_OLD_GUIDE = """set -e
ln -sfn 0.1.0 /opt/gestured/current
install -D -m 644 /root/old/config/kiosk.toml /etc/gestured/gestured.toml
install -m 644 /root/old/deploy/gestured.service /etc/systemd/system/
chown -R root: /var/cache/gestured/pose && chmod 600 /var/cache/gestured/pose/*
sed -i 's/^source = .*/source = "simulator"/' /etc/gestured/gestured.toml
systemctl daemon-reload && systemctl enable --now gestured
"""


def run() -> None:
    shell(UNDO_THE_INSTALLER + THE_OLD_GUIDE)
    check("the old release runs", lambda: runs(OLD), 0)
    config = CONFIG.read_text()
    shell(f"bash /opt/gestured/{NEW}/deploy/install")
    check("the installer upgrades it", lambda: runs(NEW) and CONFIG.read_text() == config, 0)
    check(
        "to its own unit, which starts at boot",
        lambda: unit("FragmentPath").startswith("/usr/local/") and unit("UnitFileState") == "enabled",
        0,
    )
    networks = list(Path("/var/cache/gestured/pose").iterdir())
    check("the networks are the service's", lambda: {file.owner() for file in networks} == {"gestured"}, 0)
    hears("detections come", "gesture")
    shell("gestured-kiosk rollback")
    check("a rollback runs the old release", lambda: runs(OLD), 0)
    hears("whose detections come too", "gesture")
