"""The kiosk comes up by itself, with its page on the screen."""

from machine import CONFIG, check, hears, shell, use_simulator


def browser_is_subscribed() -> bool:
    """Whether the page's script has run, and its WebSocket has been sent more than any file of the page."""
    sockets = shell("ss --tcp --info --oneline --processes state established '( dport = :5580 )'")
    return any(
        "chromium" in line and "lastsnd" in line and _segments_in(line) > 200 for line in sockets.splitlines()
    )


def _segments_in(line: str) -> int:
    return int(line.partition("data_segs_in:")[2].partition(" ")[0] or 0)


def run() -> None:
    use_simulator()
    hears("detections come after a reboot", "gesture")
    if "[outputs.mouse]" in CONFIG.read_text():
        check("so does the pointer", lambda: "gestured pointer" in shell("cat /proc/bus/input/devices"))
    check("Chromium shows the page, which reads the daemon's messages", browser_is_subscribed, 180)
    shell("systemctl stop gestured-browser gestured")
