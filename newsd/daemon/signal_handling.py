"""SIGTERM and Ctrl-C, as a request to drain."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_listeners: list[Callable[[], None]] = []


@contextmanager
def on_stop_signal(request_stop: Callable[[], None]) -> Iterator[None]:
    """Call `request_stop` on either signal. Blocks may nest, and every callback is called."""
    with ExitStack() as stack:
        for number in () if _listeners else _STOP_SIGNALS:
            stack.enter_context(handling(number, _tell_listeners))
        _listeners.append(request_stop)
        stack.callback(_listeners.remove, request_stop)
        yield


@contextmanager
def handling(number: signal.Signals, handler: Callable[[], None]) -> Iterator[None]:
    """Call `handler` on this signal, and at once if one arrived while the signal was blocked."""
    loop, before = asyncio.get_running_loop(), signal.getsignal(number)
    loop.add_signal_handler(number, handler)
    blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        loop.remove_signal_handler(number)
        signal.signal(number, before)


def _tell_listeners() -> None:
    for listener in _listeners:
        listener()
