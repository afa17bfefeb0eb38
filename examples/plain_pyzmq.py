"""Print detections with nothing but pyzmq: python plain_pyzmq.py [ENDPOINT]"""

import json
import sys

import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5570")
socket.subscribe("gesture.")
while True:
    topic, body = socket.recv_multipart()
    detection = json.loads(body)
    print(detection["gesture"], detection["theta"], flush=True)
