"""The local page. It runs in a process of its own, as an ordinary subscriber of the daemon."""
