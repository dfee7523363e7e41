"""A story while later reports may still join it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from newsd.core.reading import EventKind, Stage
from newsd.stories.report import Report
from newsd.text.figures import TextFigure

SAME_RELEASE = timedelta(hours=6)
"""The first wave of reports lasts about this long."""
SAME_NEWS = timedelta(hours=36)
"""Outlets go on rewriting an event for about this long."""
FRESH = timedelta(hours=72)
"""A report that comes later than this after the story's last development is a recap."""
REMEMBERED = timedelta(days=120)
"""How long a story is kept, so that a recap of it is not news."""


@dataclass(slots=True, eq=False)
class OpenStory:
    """A story, with as many of its reports as later ones are compared with."""

    id: str
    weightiest: Report
    developed_at: datetime
    """When it began, or last took a turn."""
    last_at: datetime
    reports: list[Report] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    """Those it has reached, in order."""
    kinds: frozenset[EventKind] = frozenset()
    tickers: frozenset[str] = frozenset()

    @classmethod
    def begun_by(cls, story_id: str, report: Report) -> "OpenStory":
        return cls(story_id, report, report.at, report.at, [report], [report.reading.stage])

    @property
    def top_weight(self) -> float:
        return self.weightiest.reading.weight

    @property
    def worth(self) -> float:
        """How sure the reader was of its best report."""
        return max(report.worth for report in self.reports)

    @property
    def posts(self) -> frozenset[str]:
        return frozenset().union(*(report.posts for report in self.reports))

    def has(self, figure: TextFigure) -> bool:
        return any(report.terms.has(figure) for report in self.reports)
