"""How long work tells its caller how far it has got."""

from collections.abc import Callable

#: Takes what is being done, or what the user should do, and the fraction of the work that is finished.
Report = Callable[[str, float], None]


def unreported(what: str, fraction: float) -> None:
    """The report for work that nobody watches."""
