"""Part of a long list, which knows how much it leaves out."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Window(NamedTuple):
    """Which part of a list is wanted. The default is all of it."""

    limit: int | None = None
    offset: int = 0


WHOLE = Window()


class Excerpt(list[T], Generic[T]):
    """The entries in a window on a list of `total`."""

    def __init__(self, entries: Iterable[T], window: Window, total: int) -> None:
        super().__init__(entries)
        self.window, self.total = window, total

    @property
    def more(self) -> int:
        """How many come after these."""
        return max(self.total - self.window.offset - len(self), 0)

    def map(self, convert: Callable[[T], U]) -> "Excerpt[U]":
        return Excerpt(map(convert, self), self.window, self.total)
