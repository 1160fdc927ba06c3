"""Exceptions cannot pass through the library. They stop its job instead, and are raised after that."""

from __future__ import annotations

import atexit
import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any

SIGNALS = signal.valid_signals()

# Guards the other two: what each running job has to raise, and whether Python is about to end.
_changed = threading.Condition()
_running: dict[int, list[BaseException]] = {}
_is_ending = False


@atexit.register
def _stop_all() -> None:
    """Python kills a daemon thread that calls back while it ends, and the library would abort the process."""
    global _is_ending
    with _changed:
        _is_ending = True
        for raised in _running.values():
            raised.append(SystemExit())
        _changed.wait_for(lambda: not _running, timeout=60)


@contextlib.contextmanager
def deferring(raised: list[BaseException]) -> Iterator[None]:
    """Adds what signal handlers raise, such as a Ctrl-C, to `raised`, and in the end raises the first of those.

    Python would raise it on entering a callback, where it is only printed.
    """
    is_main = threading.current_thread() is threading.main_thread()
    found = {number: signal.getsignal(number) for number in SIGNALS if is_main}
    handlers = {number: handler for number, handler in found.items() if callable(handler)}

    def handle(number: Any, frame: Any) -> None:
        try:
            handlers[number](number, frame)
        except BaseException as error:
            raised.append(error)

    try:
        with _changed:
            if _is_ending and not is_main:
                raise SystemExit
            _running[id(raised)] = raised
        for number in handlers:
            signal.signal(number, handle)
        yield
    finally:
        with _changed:
            _running.pop(id(raised), None)
            _changed.notify_all()
        for number, handler in handlers.items():
            if signal.getsignal(number) is handle:
                signal.signal(number, handler)
        if raised:
            raise raised[0] from None
