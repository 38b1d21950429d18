"""Parsing notes on spare cores, when there are thousands to index."""

import contextlib
import functools
import logging
import multiprocessing
import os
import pickle
import pkgutil
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path

from hive_desktop.base.processes import FROZEN
from hive_desktop.base.settings import Settings
from hive_desktop.index.bulk import bulk_work
from hive_desktop.index.reading import Batch, BatchResult, read_batch
from hive_desktop.vault.files import VaultFiles

log = logging.getLogger(__name__)

_MAX_PROCESSES = 2
"""With more, the one thread that writes the index could not keep up."""
_BATCHES_PER_PROCESS = 3


def read_batches(
    files: VaultFiles, batches: Iterator[Batch], spool: Path
) -> Generator[BatchResult, None, None]:
    """In any order. This thread reads a batch itself whenever the pool has none ready, or has failed.

    `spool` is a folder that is made for the results and then deleted.
    """
    unread: deque[Batch] = deque()
    try:
        if processes := _pool_size():
            yield from _read_with_pool(files, batches, unread, processes, spool)
    except (OSError, RuntimeError) as error:
        log.warning("Indexing goes on without its process pool: %r", error)
    for remaining in (unread, batches):
        yield from (read_batch(files, batch) for batch in remaining)


def _pool_size() -> int:
    # Without -P, a spawned Python looks in the working folder first for the standard modules that it starts
    # with, and for `org`. A resident that an MCP host started has -P.
    if not (FROZEN or sys.flags.safe_path) and (
        any(pkgutil.iter_modules([os.getcwd()])) or os.path.isdir("org")
    ):
        log.info("Indexing without a process pool, since the working folder holds Python modules")
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(_MAX_PROCESSES, cores - 1)


def _read_with_pool(
    files: VaultFiles, batches: Iterator[Batch], unread: deque[Batch], processes: int, spool: Path
) -> Iterator[BatchResult]:
    """`unread` holds the batches that have been taken and have no result yet, in the order of `futures`."""
    futures: deque[Future[str]] = deque()
    with contextlib.ExitStack() as stack:
        spool.mkdir(0o700, exist_ok=True)
        stack.callback(shutil.rmtree, spool, ignore_errors=True)
        pool = ProcessPoolExecutor(
            processes, multiprocessing.get_context("spawn"), _prepare_process, (spool,)
        )
        stack.callback(pool.shutdown, cancel_futures=True)
        while True:
            while len(futures) < processes * _BATCHES_PER_PROCESS and (batch := next(batches, None)):
                unread.append(batch)
                futures.append(pool.submit(_read_to_file, Path(files.location("")), batch, spool))
            if not futures:
                return
            if not futures[0].done() and (batch := next(batches, None)):
                unread.append(batch)
                result = read_batch(files, batch)
                unread.pop()
            else:
                if error := futures[0].exception():
                    raise BrokenExecutor(repr(error))
                path = Path(futures.popleft().result())
                result = pickle.loads(path.read_bytes())
                path.unlink()
                unread.popleft()
            yield result


def _prepare_process(spool: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the resident shuts the pool down
    logging.disable()  # nothing here would redact a note's text, and health reports what cannot be parsed
    threading.Thread(target=_exit_with_parent, args=(spool,), daemon=True).start()


def _exit_with_parent(spool: Path) -> None:
    """A pool process would otherwise wait for work for ever after the resident is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(spool, ignore_errors=True)
        os._exit(1)


def _read_to_file(root: Path, batch: Batch, spool: Path) -> str:
    """Returns a file's name, since the executor hangs if a process dies halfway through sending a long result."""
    files = VaultFiles(root, functools.cache(Settings))  # settings affect listing files, not reading them
    with bulk_work(), tempfile.NamedTemporaryFile(dir=spool, delete=False) as file:
        pickle.dump(read_batch(files, batch), file)
    return file.name
