"""SIGTERM and Ctrl-C, as a request to drain."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_listeners: list[Callable[[], None]] = []


@contextmanager
def on_stop_signal(request_stop: Callable[[], None]) -> Iterator[None]:
    """These nest, and each one is told."""
    with ExitStack() as stack:
        for number in () if _listeners else _STOP_SIGNALS:
            stack.enter_context(handling(number, _tell_listeners))
        _listeners.append(request_stop)
        stack.callback(_listeners.remove, request_stop)
        yield


@contextmanager
def handling(number: signal.Signals, handler: Callable[[], None]) -> Iterator[None]:
    loop, before = asyncio.get_running_loop(), signal.getsignal(number)
    loop.add_signal_handler(number, handler)
    try:
        yield
    finally:
        loop.remove_signal_handler(number)
        signal.signal(number, before)


def _tell_listeners() -> None:
    for listener in _listeners:
        listener()
