from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at


def command(endpoint: Endpoint = None, config: ConfigFile = None, control: ControlPath = None) -> None:
    """Stop a running daemon, as Ctrl-C does."""
    with daemon_at(endpoint, config, control) as daemon:
        daemon.stop()
