"""Print where people point: python typed_client.py [ENDPOINT]"""

import sys

from gestured import Client

with Client(*sys.argv[1:], gestures=["point"]) as client:
    for point in client.detections():
        print(f"{point.theta['azimuth_deg']:.0f}° ± {point.theta_sd['azimuth_deg']:.0f}°", flush=True)
