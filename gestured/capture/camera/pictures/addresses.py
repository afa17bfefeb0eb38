"""Showing a network camera's address without its password. Nothing here needs OpenCV."""

import re

_ADDRESS = re.compile(
    r"""://
    (?:(?:(?!://)\S)*@)?        # up to the last @, since people do not escape those in their passwords
    (?P<host>[^\s/?,]*)
    (?:(?!,\w+://|,\s)\S)*      # the path, up to the next address or the next word
    """,
    re.VERBOSE,
)


def without_secrets(text: str) -> str:
    """Each camera's address in the text as its host alone. Passwords come before the host, or after it."""
    return re.sub(r"(?i)\brtsps?://\S+ ?", lambda found: _ADDRESS.sub(r"://\g<host>", found[0]), text)
