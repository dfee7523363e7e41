"""Which story an item belongs to, and whether it says anything new."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from newsd.core.item import Item
from newsd.core.memory import shared_set
from newsd.core.reading import EventKind, Frame, Reading, Role, Stage
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM, NEARLY_ALERT, Urgency, tier_of
from newsd.reading.headline import ReadText
from newsd.stories.changes import Change, change_in
from newsd.stories.corroboration import RecentNews
from newsd.stories.matching import closest_of, match_score
from newsd.stories.move_headlines import ToldMoves
from newsd.stories.open_story import FRESH, REMEMBERED, SAME_NEWS, SAME_RELEASE, OpenStory
from newsd.stories.report import Authority, Report, stands_alone
from newsd.stories.restating import restates
from newsd.stories.shocks import is_echo_of_a_shock
from newsd.stories.topics import topic_score

# These bound the work for one item, and the memory, however busy its company.
_STORIES_PER_COMPANY = {Urgency.FYI: 10, Urgency.DIGEST: 20, Urgency.ALERT: 40, Urgency.FLASH: 10}
_STORIES_PER_TOPIC = 200
_REPORTS_PER_STORY, _LATEST_SHOWN = 10, 3
_MOST_COPIES, _MOST_COMPANIES = 4_000, 3_000

_SAME_DAY = timedelta(hours=20)
# Two companies' results are two stories, even in one headline.
_OF_ONE_COMPANY = (EventKind.RESULTS, EventKind.GUIDANCE, EventKind.MOVE)
_MAX_RECAP_WEIGHT, _MAX_TURN_WEIGHT = DIGEST_FROM - 0.05, FLASH_FROM - 0.05
_OVERSHADOWED = "It follows an alert closely, and may be its echo."


class Placement(NamedTuple):
    story_id: str
    reading: Reading
    """The reading that chose the story, with its weight adjusted for that story."""
    repeats: str | None = None
    """The item whose facts this one merely repeats or, if it has a `change` too, restates."""
    change: Change | None = None


class _Candidate(NamedTuple):
    report: Report
    story: OpenStory | None = None
    closest: Report | None = None
    change: Change | None = None

    @property
    def is_news(self) -> bool:
        """Whether it would tell the user of something grave for the first time."""
        if self.change and self.change.is_turn:
            return True
        is_untold = self.story is None or self.story.top_weight < ALERT_FROM
        return is_untold and self.report.reading.weight >= ALERT_FROM


class StoryIndex:
    """Each company's open stories of fact, and the latest headlines, by which to spot copies."""

    def __init__(self, *, is_paid: bool = False) -> None:
        """`is_paid` if a model scores the items. Only then are restatements worth detecting."""
        self._is_paid = is_paid
        self._on_topics: dict[str, deque[OpenStory]] = {}
        self._stories: dict[str | None, list[OpenStory]] = {}
        self._copies: dict[str, tuple[Report, OpenStory]] = {}
        self._recent: dict[str | None, RecentNews] = {}
        self._moves = ToldMoves()

    def place(
        self, item: Item, readings: Sequence[ReadText], topic_words: frozenset[str] = frozenset()
    ) -> Placement:
        """Decide and remember. `item.story_id` is the story that it starts if it joins none."""
        if stands_alone(item):
            return Placement(item.story_id, readings[0].reading)
        reports = [Report(item, read, topic_words) for read in readings]
        if move := self._moves.repeated_by(item, reports[0]):
            return Placement(move.story_id, reports[0].reading, repeats=move.item_id)
        for each in reports:
            self._recent_news(each).weigh(each)
            each.is_in_busy_feed |= each.is_only_on_a_topic  # every outlet may write on a topic
        chosen = self._choose(reports)
        report, story, closest, change = chosen
        if story and closest and not change:
            return Placement(story.id, _in_context(chosen), repeats=closest.lead_id)
        lead_id = story.weightiest.lead_id if story and self._restates(chosen) else None
        report.lead_id = lead_id or item.id
        if story and change:
            shown = (story.reports[0], *story.reports[1:][-_LATEST_SHOWN:])
            change = change.model_copy(update={"so_far": tuple(old.title for old in shown)})
        if not (change and change.is_turn) and self._is_overshadowed(report, story):
            report.reweigh(NEARLY_ALERT, _OVERSHADOWED)
        story_id = story.id if story else item.story_id
        if story is None and (move := self._moves.explained_by(item, report)):
            story_id = move.story_id
        placed = Placement(story_id, _in_context(chosen), lead_id, change)
        self._add_to_story(
            report, story or OpenStory.begun_by(placed.story_id, report), change, readings
        )
        return placed

    def remember(
        self,
        item: Item,
        readings: Sequence[ReadText],
        change: Change | None,
        topic_words: frozenset[str] = frozenset(),
        lead_id: str | None = None,
    ) -> None:
        """Restore an item after a restart. Give items in order of arrival, without repeats."""
        self._moves.add(item)
        if item.facts.move or stands_alone(item):
            return
        ticker = item.reading.ticker if item.reading else readings[0].reading.ticker
        own = next((read for read in readings if read.reading.ticker == ticker), readings[0])
        report = Report(item, own, topic_words)
        report.lead_id = lead_id or item.id
        if item.reading and item.reading.context:
            report.reweigh(item.reading.weight, item.reading.context)
        self._recent_news(report).add(report)
        _, copied = self._copies.get(report.wording, (None, None))
        known = (
            *self._stories.get(report.reading.ticker, ()),
            *self._on_its_topics(report),
            copied,
        )
        story = next((each for each in known if each and each.id == item.story_id), None)
        self._add_to_story(
            report, story or OpenStory.begun_by(item.story_id, report), change, readings
        )

    def _restates(self, candidate: _Candidate) -> bool:
        report, story, closest, change = candidate
        if not (self._is_paid and story and closest and change) or change.is_turn:
            return False
        return report.reading.is_fact and restates(report, story, closest)

    def _recent_news(self, report: Report) -> RecentNews:
        ticker = report.reading.ticker
        recent = self._recent[ticker] = self._recent.pop(ticker, RecentNews())
        _drop_oldest(self._recent, _MOST_COMPANIES)
        return recent

    def _choose(self, reports: Sequence[Report]) -> _Candidate:
        """A headline about several companies goes to the story for which it is news, if any."""
        first, *others = sorted(reports, key=lambda each: each.reading.weight < ALERT_FROM)
        weighty = [first, *(each for each in others if each.reading.weight >= ALERT_FROM)]
        if (copied := self._copies.get(first.wording)) and _is_a_copy(first, *copied):
            original, story = copied
            copy = min(weighty, key=lambda each: each.reading.ticker in story.tickers)
            return _Candidate(copy, story, original, change_in(copy, story, original))
        candidates = map(self._candidate, weighty)
        return max(candidates, key=lambda each: (each.is_news, each.story is not None))

    def _candidate(self, report: Report) -> _Candidate:
        reading = report.reading
        scores = {
            story: score
            for story in reversed(self._stories.get(reading.ticker, ()))
            if not report.is_only_on_a_topic
            and (reading.is_fact or _comments_on(report, story))
            and (score := match_score(report, story))
        }
        if not scores:
            on_topics = self._on_its_topics(report)
            scores = {story: score for story in on_topics if (score := topic_score(report, story))}
        if not scores:
            return _Candidate(report)
        best = max(scores, key=lambda story: (not _has_moved_on(story, report), scores[story]))
        closest = closest_of(best.reports, report)
        if not reading.is_fact:
            return _Candidate(report, best, closest, Change(reason="Commentary"))
        change = change_in(report, best, closest)
        if _has_moved_on(best, report) and not (change and change.is_turn):
            return _Candidate(report)
        return _Candidate(report, best, closest, change)

    def _on_its_topics(self, report: Report) -> Iterator[OpenStory]:
        return (story for topic in report.topics for story in self._on_topics.get(topic, ()))

    def _is_overshadowed(self, report: Report, own: OpenStory | None) -> bool:
        """Whether it is a lesser event soon after an alert, and so likely a retelling of it."""
        reading = report.reading
        if reading.shock and reading.weight >= ALERT_FROM:
            others = (story for story in self._stories.get(None, ()) if story is not own)
            return any(is_echo_of_a_shock(report, story) for story in others)
        is_urgent = report.is_grave or report.posts or reading.kind is EventKind.RESULTS
        is_urgent = report.must_be_told and (is_urgent or report.authority > Authority.PRESS)
        if reading.weight < ALERT_FROM or is_urgent or reading.ticker is None:
            return False
        within = SAME_RELEASE if report.must_be_told else FRESH
        return any(
            story is not own
            and story.top_weight >= ALERT_FROM
            and timedelta() <= report.at - story.developed_at <= within
            for story in self._stories.get(reading.ticker, ())
        )

    def _add_to_story(
        self, report: Report, story: OpenStory, change: Change | None, readings: Sequence[ReadText]
    ) -> None:
        self._copies.pop(report.wording, None)
        self._copies[report.wording] = report, story
        _drop_oldest(self._copies, _MOST_COPIES)
        story.tickers = shared_set(story.tickers | report.tickers)
        if report.reading.is_fact:
            _extend(story, report, change)
            for subject in () if report.is_only_on_a_topic else _subjects(report.reading, readings):
                self._index_under(subject, story)
            for topic in report.topics:
                held = self._on_topics.setdefault(topic, deque(maxlen=_STORIES_PER_TOPIC))
                if story not in held:
                    held.append(story)

    def _index_under(self, subject: str | None, story: OpenStory) -> None:
        # Putting the company back last keeps the longest-quiet one first in line to be forgotten.
        held = self._stories[subject] = self._stories.pop(subject, [])
        if story in held:
            held.remove(story)
        held.append(story)
        if story.last_at - held[0].last_at > REMEMBERED:
            del held[0]
        tier = tier_of(story.top_weight)
        peers = [each for each in held if tier_of(each.top_weight) is tier]
        if len(peers) > _STORIES_PER_COMPANY[tier]:
            held.remove(peers[0])
        _drop_oldest(self._stories, _MOST_COMPANIES)


def _drop_oldest(entries: dict[Any, Any], limit: int) -> None:
    if len(entries) > limit:
        del entries[next(iter(entries))]


def _extend(story: OpenStory, report: Report, change: Change | None) -> None:
    reading = report.reading
    if report not in story.reports:
        # The first reports say most plainly what happened, so it is the middle that is dropped.
        story.reports.append(report)
        del story.reports[_REPORTS_PER_STORY // 2 : -_REPORTS_PER_STORY // 2]
    story.last_at = max(story.last_at, report.at)
    if reading.weight >= ALERT_FROM > story.top_weight:
        story.developed_at, story.stages = report.at, [reading.stage]
    elif change and (change.reverses or change.confirms):
        is_undone = change.reverses and story.stages[-1] is not Stage.UNDONE
        story.developed_at = report.at
        story.stages.append(Stage.UNDONE if is_undone else Stage.DONE)
    if reading.weight > story.top_weight:
        story.weightiest = report
    if reading.weight >= min(story.top_weight, ALERT_FROM):
        story.kinds = shared_set((*story.kinds, reading.kind))


def _subjects(reading: Reading, readings: Sequence[ReadText]) -> Iterator[str | None]:
    """The companies under which a story is found: its subject, and a watched other party."""
    yield reading.ticker
    if reading.kind not in _OF_ONE_COMPANY:
        # A company with a clause to itself has news of its own.
        for other in (read.reading for read in readings if not read.parsed.other_words):
            if other.role.takes_part and other.kind is reading.kind:
                yield other.ticker


def _has_moved_on(story: OpenStory, report: Report) -> bool:
    """Whether outlets have returned to an old story together. Mere recaps come one at a time."""
    is_old = report.at - story.developed_at > FRESH and not report.reading.shock
    return is_old and report.is_corroborated and EventKind.RESULTS not in story.kinds


def _comments_on(commentary: Report, story: OpenStory) -> bool:
    """Whether it is opinion on a story that has just alerted, or a recap of it."""
    is_fresh = story.top_weight >= ALERT_FROM and abs(commentary.at - story.developed_at) <= FRESH
    is_own = commentary.reading.role is Role.SUBJECT and commentary.reading.kind in story.kinds
    return is_fresh and is_own and commentary.reading.frame in (Frame.OPINION, Frame.RECAP)


def _is_a_copy(new: Report, old: Report, story: OpenStory) -> bool:
    """Whether a headline with the same wording is the same news.

    It may not be: a daily column keeps its title, and companies give notices the same titles.
    """
    if new.authority is Authority.OFFICIAL and any(
        each.authority is Authority.OFFICIAL for each in story.reports
    ):
        return False
    is_event = new.reading.weight >= DIGEST_FROM and new.reading.kind is not EventKind.MOVE
    is_dated = new.reading.is_fact and (new.terms.figures or is_event)
    says_whose = new.terms.name_order or old.terms.name_order
    is_same_company = new.tickers == old.tickers or bool(new.tickers & old.tickers)
    window = SAME_NEWS if is_dated else _SAME_DAY
    return abs(new.at - old.at) <= window and bool(says_whose or is_same_company)


def _in_context(candidate: _Candidate) -> Reading:
    """The reading, adjusted for its story.

    A turn weighs as much as the story, a late report is a recap, and a rewrite weighs no more
    than the original.
    """
    report, story, _, change = candidate
    reading = report.reading
    if story is None or not reading.is_fact:
        return reading
    if change and (change.reverses or change.confirms):
        weight = max(reading.weight, min(story.top_weight, _MAX_TURN_WEIGHT))
        return reading.model_copy(update={"weight": weight})
    if story.top_weight >= ALERT_FROM and report.at - story.developed_at > FRESH:
        weight = min(reading.weight, _MAX_RECAP_WEIGHT)
        recap = {"frame": Frame.RECAP, "weight": weight, "is_certain": True, "event": None}
        return reading.model_copy(update=recap)
    if reading.kind in story.kinds and reading.weight > story.top_weight >= ALERT_FROM:
        return reading.model_copy(update={"weight": story.top_weight})
    return reading
