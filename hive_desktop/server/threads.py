"""The thread pool for operations, which block on files and git and so must stay off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hive_desktop.base import limits

Result = TypeVar("Result")

_thread_pool = ThreadPoolExecutor(limits.CALLS_IN_FLIGHT, thread_name_prefix="call")


async def run_in_thread_pool(work: Callable[[], Result]) -> Result:
    return await asyncio.wrap_future(_thread_pool.submit(work))
