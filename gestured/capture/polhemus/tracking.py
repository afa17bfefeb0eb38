"""Records, gathered into frames in the kiosk's axes."""

import numpy as np

from gestured.capture.polhemus.clock import Clock
from gestured.capture.polhemus.records import Record
from gestured.capture.polhemus.sensor import Sensor
from gestured.capture.polhemus.settings import Settings
from gestured.motion.body import ROW, Frame, no_points
from gestured.support.arrays import Floats

_HEAD_ABOVE_SHOULDERS_M = 0.22


class Tracking:
    """A tracker reports its stations in rising order, and each round of them makes one frame."""

    def __init__(self, settings: Settings, stations: frozenset[int]) -> None:
        self.clock = Clock()
        self._rows = {station: ROW[point] for station, point in settings.stations.items()}
        self._sensors = {station: Sensor(settings.hemisphere_axis()) for station in self._rows}
        self._rotation = settings.rotation()
        self._standing = _standing_body(settings)
        self._last_station = max(stations & self._rows.keys(), default=0)
        self._round: list[Record] = []

    def frames(self, records: list[Record], now: float) -> list[Frame]:
        rounds = self._rounds([record for record in records if record.station in self._rows])
        return list(map(self._frame, self.clock.stamp(len(rounds), now), rounds))

    def _rounds(self, records: list[Record]) -> list[list[Record]]:
        rounds = []
        for record in records:
            if self._round and record.station <= self._round[-1].station:  # the round's end was lost
                rounds.append(self._round)
                self._round = []
            self._round.append(record)
            if record.station >= self._last_station:
                rounds.append(self._round)
                self._round, self._last_station = [], record.station
        return rounds

    def _frame(self, t: float, records: list[Record]) -> Frame:
        worn = no_points()
        for station, reported, _ in records:
            position = self._sensors[station].follow(t, np.array(reported))
            if position is not None:
                worn[self._rows[station]] = self._rotation @ position
        points = self._standing.copy()
        rows = list(self._rows.values())
        if ROW["head"] in rows:  # then the shoulders can follow the user about
            points += worn[ROW["head"]] - self._standing[ROW["head"]]
        points[rows] = worn[rows]
        return Frame(t, points)


def _standing_body(settings: Settings) -> Floats:
    """The head and shoulders of someone at the configured place, which gestures are measured from."""
    points = no_points()
    middle = np.array(settings.shoulders_m)
    points[ROW["head"]] = middle + np.array([0, _HEAD_ABOVE_SHOULDERS_M, 0])
    points[ROW["right_shoulder"]] = middle + np.array([settings.shoulder_width_m / 2, 0, 0])
    points[ROW["left_shoulder"]] = middle - np.array([settings.shoulder_width_m / 2, 0, 0])
    return points
