"""A network camera on loopback: RTSP with a password, and JPEG over RTP (RFC 2435) inside its connection."""

import base64
import re
import select
import socketserver
import struct
import threading
from contextlib import suppress
from itertools import count

import cv2

_QUALITY = 75
_DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:video\r\n"
)


class RtspCamera(socketserver.ThreadingTCPServer):
    """Sends one BGR image, of under 60 kB as a JPEG, over and over. It hangs up while `is_on` is false."""

    daemon_threads = True

    def __init__(self, image, login):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.token, self.is_on = base64.b64encode(login.encode()).decode(), True
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
        height, width, _ = image.shape
        header = struct.pack(">I4B", 0, 1, _QUALITY, width // 8, height // 8)
        self.payload = header + jpeg[jpeg.index(b"\xff\xda") + 14 : -2]
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.is_on = False
        self.shutdown()
        self.server_close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        is_playing, frames = False, count()
        with suppress(ConnectionError):
            while self.server.is_on:
                if select.select([self.request], [], [], 1 / 30)[0]:
                    if not (request := self.request.recv(4096).decode("latin-1")):
                        return
                    self._answer(request)
                    is_playing |= request.startswith("PLAY")
                elif is_playing:
                    frame = next(frames)
                    packet = (
                        struct.pack(">BBHII", 0x80, 0x80 | 26, frame, 3000 * frame, 1) + self.server.payload
                    )
                    self.request.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)

    def _answer(self, request):
        if not (sequence := re.search(r"CSeq: \d+", request)):
            return  # a receiver's report
        status, header, body = "200 OK", "Session: 1", ""
        if self.server.token not in request:
            status, header = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"'
        elif request.startswith("DESCRIBE"):
            header, body = f"Content-Length: {len(_DESCRIPTION)}", _DESCRIPTION
        elif request.startswith("SETUP") and "/TCP" in request:
            header += "\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1"
        elif request.startswith("SETUP"):
            status = "461 Unsupported Transport"
        self.request.sendall(f"RTSP/1.0 {status}\r\n{sequence[0]}\r\n{header}\r\n\r\n{body}".encode())
