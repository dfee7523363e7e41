"""What a story has told so far."""

from collections.abc import Sequence

from newsd.stories.reading import Claim
from newsd.stories.report import StoryItem
from newsd.text.figures import TextFigure

_SUMMARIES_READ = 3


class Known:
    """All that a story's analysed items have said, oldest first."""

    def __init__(self, told: Sequence[StoryItem]) -> None:
        self.told = told
        self.titles = [report.title for report in told]
        leads = [report.lead for report in told[-_SUMMARIES_READ:] if report.summary]
        self.readings = self.titles + leads
        self.keys = {key for reading in self.readings for key in reading.weights}
        self.claims = {claim for reading in self.readings for claim in reading.claims}
        self.figures = [figure for reading in self.readings for figure in reading.figures]

    def details(self, kind: str) -> set[str]:
        return {key for title in self.titles for key in title.details.get(kind, ())}

    def implies(self, claim: Claim) -> bool:
        return any(told.way == claim.way and claim.bears_on(told) for told in self.claims)

    def has(self, figure: TextFigure) -> bool:
        return any(map(figure.agrees_with, self.figures))
