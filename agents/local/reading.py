"""One headline or sentence, read by the rules and described for the fitted models."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from newsd.agents.local.mentions import (
    CompanyRole,
    Name,
    is_buyer,
    own_names,
    read_passage,
    role_in,
)
from newsd.agents.local.patterns import FIRM, LITTLE_KNOWN, SELF, START, TaggedText
from newsd.agents.local.rules import Finding, Findings, apply_rules
from newsd.core.item import Item
from newsd.text.prompt_injection import without_instructions
from newsd.watchlist.companies import known_company

_MAX_CHARS, _MAX_SCANNED_CHARS = 320, 1_000


@dataclass(frozen=True, slots=True, eq=False)
class ParsedText:
    passage: TaggedText
    findings: Findings
    role: CompanyRole
    omits_self: bool
    """The item's company has a known name, and this does not use it."""

    @property
    def top(self) -> Finding | None:
        return self.findings.events[0] if self.findings.events else None

    @property
    def self_is_buyer(self) -> bool:
        return is_buyer(self.passage)

    def mentions(self, *classes: str) -> bool:
        return not self.passage.names.isdisjoint(classes)

    def wording_features(self) -> set[str]:
        """What is said, leaving out the event rules so that the two can check each other."""
        classes = sorted(filter(str.isupper, self.passage.names - {SELF, FIRM, LITTLE_KNOWN}))
        return {
            *self._words_and_frames(),
            *classes,
            *map("&".join, combinations(classes, 2)),
        }

    def move_features(self, tickers: tuple[str, ...]) -> set[str]:
        return {
            *self._words_and_frames(),
            *filter(str.isupper, self.passage.names - {LITTLE_KNOWN}),
            *(f"event:{found.event.name}" for found in self.findings.events if not found.frame),
            *(f"ticker:{ticker}" for ticker in tickers[:1]),
            f"role:{self.role.name}",
        }

    def _words_and_frames(self) -> list[str]:
        words = self.passage.words
        return [
            *words,
            *map(" ".join, pairwise((START, *words))),
            *(f"frame:{frame.name}" for frame in self.findings.frames),
        ]


def read(text: str, item: Item, names: Mapping[str, str]) -> ParsedText:
    """Read the item's title, or a sentence of it, with the item's companies in mind."""
    own = frozenset(name for t in item.tickers for name in own_names(t, names.get(t)))
    strangers = tuple(ticker for ticker in item.tickers if not known_company(ticker))
    return read_text(text[:_MAX_SCANNED_CHARS], own, item.published_at.year, strangers)


# Intake and assessment read the same title moments apart.
@lru_cache(maxsize=256)
def read_text(
    text: str, own: frozenset[Name], year: int, strangers: tuple[str, ...] = ()
) -> ParsedText:
    passage = read_passage(without_instructions(text)[:_MAX_CHARS], own, year, strangers)
    omits_self = bool(own) and SELF not in passage.names
    return ParsedText(passage, apply_rules(passage), role_in(passage, own), omits_self)
