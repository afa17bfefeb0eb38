"""What can be made to go wrong with an emulated tracker."""

from enum import StrEnum


class Fault(StrEnum):
    #: It starts with other units, list and hemisphere, streaming, and half way through a command.
    LEFT_STREAMING = "left-streaming"
    #: A FASTRAK starts with a movement threshold, so a still sensor sends nothing.
    THRESHOLD = "threshold"
    #: There is no port, as also when the tracker is on its own USB socket. An open one fails with errno 5.
    UNPLUGGED = "unplugged"
    #: Another program holds the port's lock.
    BUSY = "busy"
    #: Another program reads the port and takes some of the bytes.
    SECOND_READER = "second-reader"
    #: The port opens, and nothing passes either way.
    SILENT = "silent"
    #: A PATRIOT on a FASTRAK's cable: the banner arrives, but no command gets through.
    NULL_MODEM = "null-modem"
    #: Once its stream has been stopped, it ignores every command until it is switched off and on.
    ONE_CONNECTION = "one-connection"
    #: It is switched off. Afterwards it has its power-up settings, and a PATRIOT prints its banner.
    POWER_CUT = "power-cut"
    #: No sensor is plugged in.
    NO_SENSOR = "no-sensor"
    #: The second sensor was plugged in while it ran, so that station's header reads `02d`.
    HOT_PLUG = "hot-plug"
    #: Records carry an error code, and error replies come between them.
    ERRORS = "errors"
    #: Bytes are changed, lost and added.
    NOISE = "noise"
    #: The sensors are reported in the other hemisphere for half of every second.
    FLIP = "flip"
    #: The line carries 9600 baud, and whole solutions are dropped.
    SLOW_LINE = "slow-line"
