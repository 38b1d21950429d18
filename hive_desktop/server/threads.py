"""Operations block on files and git, so they run on threads and the event loop only carries messages."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hive_desktop.base import limits

Result = TypeVar("Result")

_pool = ThreadPoolExecutor(limits.CALLS_IN_FLIGHT, thread_name_prefix="call")


async def off_loop(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_pool.submit(work))
