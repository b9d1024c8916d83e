"""Preparing and tuning in the background."""

from __future__ import annotations

import atexit
import contextlib
import math
import os
import time
from dataclasses import dataclass

from . import _native
from ._context import Context, context_or_default
from ._errors import Error, InvalidError

# A wait goes in steps of this many seconds, between which Ctrl-C can end it.
STEP = 0.1


@dataclass(frozen=True)
class Progress:
    fraction: float  # From 0 to 1.
    done: int  # Kernels, or problems in tuning.
    total: int  # 0 until it is known.
    failed: int
    has_ended: bool


class Task:
    """Work in the background. It goes on unreferenced, and is cancelled when Python exits."""

    def __init__(self, handle: object, context: Context) -> None:
        self._handle = handle
        self._context = context
        for other in list(UNFINISHED):  # So that those that have ended let go of their contexts.
            with contextlib.suppress(Error):
                other.wait(0)
        UNFINISHED.add(self)

    def wait(self, seconds: float = math.inf) -> Progress:
        """Waits for its end, but at most this long. Raises the error that it ended with."""
        if not seconds >= 0:
            raise InvalidError(f"seconds is {seconds}, but must be 0 or more")
        end = time.monotonic() + seconds
        while True:
            try:
                progress = Progress(*_native.wait_for_task(self._handle, min(seconds, STEP)))
            except Error:
                UNFINISHED.discard(self)
                raise
            seconds = end - time.monotonic()
            if progress.has_ended:
                UNFINISHED.discard(self)
            if progress.has_ended or seconds <= 0:
                return progress

    def cancel(self) -> None:
        """Asks it to end after the step that it is in. What it has done stays."""
        _native.cancel_task(self._handle)


UNFINISHED: set[Task] = set()


# A driver may crash if the process exits while it compiles.
@atexit.register
def end_tasks() -> None:
    for task in list(UNFINISHED):
        task.cancel()
        with contextlib.suppress(Error):
            task.wait()


def prepare(
    workload: str | os.PathLike[str],
    *,
    max_length: int = 2048,
    max_batch: int = 32,
    threads: int = 0,
    context: Context | None = None,
) -> Task:
    """Compiles the kernels for a file that OCELLUS_RECORD wrote, at its sizes and at others."""
    context = context_or_default(context)
    path = os.fsencode(workload)
    return Task(_native.prepare(context._handle, path, max_length, max_batch, threads), context)


def tune(
    workload: str | os.PathLike[str], *, budget: float = 280, context: Context | None = None
) -> Task:
    """Checks and tunes such a file's problems for this many seconds, within this process.

    The context takes the new choices when the task ends.
    """
    context = context_or_default(context)
    return Task(_native.tune(context._handle, os.fsencode(workload), budget), context)
