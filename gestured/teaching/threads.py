"""Changing files from an event loop, on a thread that a cancellation does not leave running."""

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
