"""Messages as text for people."""

from gestured.protocol.messages import (
    Detection,
    GestureMessage,
    Hand,
    Hold,
    Message,
    Presence,
    Progress,
    Status,
)


def describe(message: Message) -> str:
    """Any message, on one line."""
    match message:
        case GestureMessage():
            name = message.gesture if isinstance(message, Detection) else message.topic
            text = f"{message.t:8.2f} s  {name:<12} {'  '.join(_details(message))}"
        case Hand():
            details = f"{message.arm} hand, confidence {message.confidence:.2f}"
            text = f"{message.t:8.2f} s  {message.topic:<12} {message.shape}  ({details})"
        case Presence(present=True):
            text = f"person {message.person} is here"
        case Presence():
            text = "nobody is here"
        case Status():
            text = _headline(message)
        case _:
            text = f"{message.topic} {message.model_dump_json(exclude=set(Message.model_fields))}"
    return printable(text)


def describe_status(status: Status) -> str:
    """The table that `gestured status` prints."""
    rows = {
        "daemon": f"{status.device}, gestured {status.version}, up for {status.uptime_s:.0f} s",
        "tracker": _headline(status),
        "visitor": "somebody is here" if status.present else "nobody is here",
        "frames": f"{status.fps:g} a second, {status.delay_ms:.2f} ms delay, {status.dropped} dropped",
        "pitch": status.pitch_deg and _pitch(status.pitch_deg),
        "restarts": str(status.restarts),
        "publishing": status.publish,
        "page": status.web,
        "sensitivity": f"{status.sensitivity:g}",
        "problem": status.problem,
    }
    lines = [f"{name:<12} {value}" for name, value in rows.items() if value]
    lines += [f"{'skipped':<12} {reason}" for reason in status.skipped]
    for name, gesture in status.gestures.items():
        off = "" if gesture.enabled else ", switched off"
        inactive = "" if gesture.active else f", inactive without {', '.join(gesture.missing)}"
        lines.append(f"  {name:<12} {gesture.detections} detected{off}{inactive}")
    return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Blank out control characters, so that text from the network cannot command a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _headline(status: Status) -> str:
    return f"{status.source} is {status.state}{': ' if status.detail else ''}{status.detail}"


def _pitch(deg: float) -> str:
    return f"seems to look {'up' if deg > 0 else 'down'} by about {abs(deg):.0f}°; see `gestured doctor`"


def _details(message: GestureMessage) -> list[str]:
    spread = message.theta_sd if isinstance(message, Detection | Hold) else {}
    parts = [
        f"{name}={value:.3g}" + (f" ±{spread[name]:.2g}" if name in spread else "")
        for name, value in message.theta.items()
    ]
    if message.screen:
        parts.append(f"screen=({message.screen.x:.2f}, {message.screen.y:.2f})")
    match message:
        case Detection():
            arm = "both arms" if message.arm == "both" else f"{message.arm} arm"
            parts.append(f"({arm}, confidence {message.confidence:.2f})")
        case Progress():
            parts.append("cancelled" if message.cancelled else f"{message.progress:.0%}")
        case Hold(released=True):
            parts.append("released")
    return parts
