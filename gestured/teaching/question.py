"""Asking before anything is replaced, removed or mixed."""

from collections.abc import Collection, Mapping
from typing import Literal

from gestured.errors import InputError

Answer = Literal["add", "afresh", "replace", "unmeasured", "yes"]
Answers = Collection[Answer]


class Question(InputError):
    """Raised before anything is changed. Repeat the request with one of the keys of `choices` as answer."""

    def __init__(self, text: str, choices: Mapping[Answer, str]) -> None:
        super().__init__(text)
        self.choices = choices


def ask(text: str, choices: Mapping[Answer, str], answers: Answers) -> Answer:
    """The choice that has been made already. If there is none, the question is raised."""
    for answer in answers:
        if answer in choices:
            return answer
    raise Question(text, choices)
