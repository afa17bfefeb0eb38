"""Follow several kiosks at once: python asyncio_fleet.py ENDPOINT..."""

import asyncio
import sys

from gestured import AsyncClient


async def main() -> None:
    async with AsyncClient(*sys.argv[1:]) as client:
        async for detection in client.detections():
            print(f"{detection.device}: {detection.gesture}", flush=True)


asyncio.run(main())
