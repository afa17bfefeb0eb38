import sys

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at


def command(endpoint: Endpoint = None, config: ConfigFile = None, control: ControlPath = None) -> None:
    """Make a daemon read its configuration and models again. If a file is broken, the running set stays."""
    with daemon_at(endpoint, config, control) as daemon:
        result = daemon.reload()
    print(f"Reloaded {', '.join(result['gestures'])}")
    if result["need_restart"]:
        print(f"A change to {', '.join(result['need_restart'])} takes a restart.", file=sys.stderr)
