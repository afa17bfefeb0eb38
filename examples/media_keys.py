"""Control a media player with swipes, through playerctl: python media_keys.py [ENDPOINT]"""

import subprocess
import sys

from gestured import Client

COMMANDS = {
    "swipe_right": ["playerctl", "next"],
    "swipe_left": ["playerctl", "previous"],
    "swipe_up": ["playerctl", "volume", "0.1+"],
    "swipe_down": ["playerctl", "volume", "0.1-"],
}

with Client(*sys.argv[1:], gestures=COMMANDS) as client:
    for swipe in client.detections():
        subprocess.run(COMMANDS[swipe.gesture], check=False)
