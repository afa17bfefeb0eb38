"""Starting the daemon when this user logs on to Windows."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gestured.errors import InputError

_KEY, _NAME = r"Software\Microsoft\Windows\CurrentVersion\Run", "gestured"
#: The most characters that Windows allows a command under that key.
_LONGEST_COMMAND = 260


def logon_command(config_file: Path) -> str:
    """The command that starts the supervisor. It uses pythonw.exe, which opens no window."""
    python = Path(sys.executable).with_name("pythonw.exe")
    arguments = [str(python), "-P", "-m", "gestured", "supervise", "--config", str(config_file.absolute())]
    if len(command := subprocess.list2cmdline(arguments)) > _LONGEST_COMMAND:
        raise InputError(f"{config_file} is too long a path to be run at logon; move it nearer the root")
    return command


def run_at_logon(command: str | None) -> None:
    """Register the command in place of any earlier one. With None, only remove the earlier one."""
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            if command:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, command)
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, _NAME)
    else:
        raise InputError("autostart is for Windows; on Linux, use the systemd unit of docs/kiosk.md")
