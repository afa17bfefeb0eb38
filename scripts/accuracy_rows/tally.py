"""The outcomes that `gestured evaluate --json` lists, pooled over folds and narrowed down."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from gestured.evaluation.scores import Score
from gestured.evaluation.theta_error import Estimate

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Tally:
    outcomes: list[Outcome]
    hours: float

    @classmethod
    def pooled(cls, tallies: Iterable["Tally"]) -> "Tally":
        listed = list(tallies)
        return cls([outcome for tally in listed for outcome in tally.outcomes], sum(t.hours for t in listed))

    def where(self, keep: Callable[[Outcome], bool]) -> "Tally":
        return Tally([outcome for outcome in self.outcomes if keep(outcome)], self.hours)

    def of(self, *gestures: str) -> "Tally":
        return self.where(lambda outcome: (outcome["detection"] or outcome["label"])["gesture"] in gestures)

    def during(self, *gestures: str) -> "Tally":
        return self.where(lambda outcome: made(outcome) in gestures)

    def score(self) -> Score:
        counts = Counter(outcome["outcome"] for outcome in self.outcomes)
        delays_s = [hit["detection"]["t"] - hit["label"]["end"] for hit in self._hits()]
        return Score.of(delays_s, counts["miss"], counts["false_alarm"], self.hours)

    def estimates(self) -> list[Estimate]:
        return [
            Estimate(hit["label"]["theta"], hit["detection"]["theta"], hit["detection"]["theta_sd"])
            for hit in self._hits()
        ]

    def fired(self) -> str:
        """Which gestures the false alarms were."""
        alarms = Counter(o["detection"]["gesture"] for o in self.outcomes if o["outcome"] == "false_alarm")
        return ", ".join(f"{gesture} {count}" for gesture, count in alarms.most_common()) or "none"

    def labels_with_a_detection(self) -> int:
        return len({(o["file"], o["label"]["start"]) for o in self.outcomes if o["label"] and o["detection"]})

    def _hits(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome["outcome"] == "hit"]


def made(outcome: Outcome) -> str | None:
    """What the person was labelled as doing."""
    return outcome["label"] and outcome["label"]["gesture"]
