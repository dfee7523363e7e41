"""What `ask` needs of the news. `newsd.ops.news` provides it."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from sqlalchemy import Connection

from newsd.research.ask.answer import Answer
from newsd.research.news.question import NewsQuestion, Offer


class NewsResult(NamedTuple):
    answer: Answer
    is_exact: bool
    """False if part of the question was set aside, as nothing fitted it."""
    found_none: bool
    """What it shows is other news, as there is none on the subject."""
    shown: tuple[str, ...]
    """The ids of its stories."""
    priced: tuple[str, ...]
    """The tickers of its prices."""
    offers: tuple[Offer, ...]


class News(Protocol):
    def now(self) -> datetime:
        """By the user's clock."""

    def answer(self, connection: Connection, asked: NewsQuestion, in_chinese: bool) -> NewsResult:
        """It only reads."""

    def accept(self, connection: Connection, offers: Sequence[Offer], in_chinese: bool) -> Answer:
        """Store the rules that the user has confirmed."""

    def operations(self) -> dict[str, str]:
        """The look-ups that a model may call, each with its description and its arguments."""

    def call(self, connection: Connection, name: str, arguments: str) -> Answer:
        """Run a look-up on arguments in JSON. Each line of the answer has its citation."""
