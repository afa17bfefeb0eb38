"""Work on files from the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def uninterrupted(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """`asyncio.to_thread`, but a cancellation waits for the work, so no file changes after a stop."""
    running = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        return await asyncio.shield(running)
    finally:
        await asyncio.wait([running])
