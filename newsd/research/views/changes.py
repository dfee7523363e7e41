"""What a statement asks to have changed in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from newsd.research.views.sectors import is_sector
from newsd.research.views.sentence import Sentence
from newsd.research.views.trades import Trade
from newsd.store.views import View, ViewKind


@dataclass(frozen=True)
class Retraction:
    """A request to delete the views that match it."""

    kind: ViewKind | None
    subject: str | None = None
    stance: str | None = None
    name: str | None = None

    def fits(self, view: View) -> bool:
        wanted = (self.kind, self.subject, self.stance, self.name)
        found = (view.kind, view.subject, view.stance, view.name)
        if self.kind is None and view.kind is ViewKind.HOLDING:
            return False
        return all(want in (None, have) for want, have in zip(wanted, found, strict=True))


Change = View | Trade | Retraction


def view_of(sentence: Sentence, kind: ViewKind, subject: str | None = None, **terms: Any) -> View:
    about = {"sector" if is_sector(subject) else "ticker": subject} if subject else {}
    return View(kind=kind, text=sentence.typed, **about, **terms)


def by_subject(sentence: Sentence, subjects: list[str]) -> Iterator[tuple[str, Sentence]]:
    """Each subject with its own part of the sentence, as in "cut chips and add to banks"."""
    turn = r"(?:,| and| but|并且?|同时|但是?) ?(?!@)(?=.*@)"
    found = sentence.finds(f"(?<=@).*?({turn})") if len(subjects) > 1 else None
    parts = [sentence.part(0, found.start(1)), sentence.part(found.end(1))] if found else []
    swap = sentence.finds("(?<=@).*?((in)?to|for|换成|转向) ?@") if len(subjects) > 1 else None
    for subject in subjects:
        if parts or not swap or subject == subjects[0]:
            yield subject, next((part for part in parts if subject in part.subjects), sentence)
