"""Exceptions cannot pass through the library. They stop its job instead, and are raised after that."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def deferring(raised: list[BaseException]) -> Iterator[None]:
    """Adds a Ctrl-C to `raised`, and in the end raises the first of those.

    Python would raise it on entering a callback, where it is only printed.
    """
    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    handles = is_usual and threading.current_thread() is threading.main_thread()
    if handles:
        signal.signal(signal.SIGINT, lambda *_: raised.append(KeyboardInterrupt()))
    try:
        yield
    finally:
        if handles:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if raised:
            raise raised[0] from None
