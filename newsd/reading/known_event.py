"""A row in the tables by which SEC filings and mainland announcements are read."""

from typing import NamedTuple

from newsd.core.reading import EventKind, Reading, Stage


class KnownEvent(NamedTuple):
    words: str | None
    """What happened. None if the form or the title could hold anything."""
    kind: EventKind
    weight: float
    details: tuple[str, ...] = ()
    stage: Stage = Stage.DONE

    def reading(self) -> Reading:
        return Reading(
            kind=self.kind,
            stage=self.stage,
            weight=self.weight,
            is_certain=self.words is not None,
            event=self.words,
            details=self.details,
        )
