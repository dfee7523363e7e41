"""The watched companies, and which of them a text or a filing names."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from newsd.watchlist.companies import known_company


@dataclass(frozen=True)
class Watched:
    ticker: str
    name: str | None = None
    aliases: tuple[str, ...] = ()
    cik: int | None = None
    registered_name: str | None = None


class Watchlist:
    def __init__(self, watched: Iterable[Watched]) -> None:
        self._watched = {entry.ticker: entry for entry in watched}
        self.tickers = tuple(sorted(self._watched))

    def __contains__(self, ticker: object) -> bool:
        return ticker in self._watched

    def name_of(self, ticker: str) -> str | None:
        entry, company = self._watched.get(ticker, Watched(ticker)), known_company(ticker)
        return entry.name or (company.name if company else entry.registered_name)

    def match(self, title: str, summary: str = "", *, hints: Collection[str] = ()) -> list[str]:
        found = []
        for ticker, entry in self._watched.items():
            company = known_company(ticker)
            names = [ticker, entry.name, *entry.aliases, *(company.names if company else ())]
            pattern = "|".join(re.escape(name) for name in names if name)
            if hit := re.search(rf"\b(?:{pattern})\b", f"{title}\n{summary}", re.IGNORECASE):
                found.append((hit.start(), ticker))
        return [ticker for _, ticker in sorted(found)]

    def match_registrant(self, cik: int, name: str) -> list[str]:
        return [
            ticker
            for ticker in self.tickers
            if cik == (self._watched[ticker].cik or getattr(known_company(ticker), "cik", None))
        ]
