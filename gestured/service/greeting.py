"""When to repeat the daemon's state for new subscribers, who have missed all that came before."""

import math

#: Subscriptions that arrive this close together share one greeting, since each greeting goes to everybody.
_GAP_S = 0.02
#: A client subscribes to its topics one by one, so the rest may take this long to follow the first.
_SETTLE_S = 0.2


class Greeting:
    def __init__(self) -> None:
        self.due_at = math.inf
        #: When the first subscriber has had time to subscribe to all of its topics.
        self.first_listens_at = math.inf
        self._given_at = 0.0

    def on_subscription(self, now: float) -> None:
        self.due_at = self._given_at + _GAP_S
        self.first_listens_at = min(self.first_listens_at, now + _SETTLE_S)

    def take(self, now: float) -> bool:
        """Whether a greeting is due. If so, the caller must send it, and it is not due again."""
        if now < self.due_at:
            return False
        self.due_at, self._given_at = math.inf, now
        return True
