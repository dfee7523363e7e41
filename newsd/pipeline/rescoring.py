"""The signals that stored items would have had under other settings and rules, with no model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import Connection

from newsd.agents.prompts import instructions_for, version_of
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.aggregation.user_rules import with_rules
from newsd.config.settings import Settings
from newsd.core.entry import Entry
from newsd.core.signal import MAY_ALERT, LaneResult, Signal, Timing, answers_in
from newsd.core.urgency import Urgency
from newsd.orchestrator.fingerprint import prompts_and_models_digest
from newsd.orchestrator.plan import plan_for
from newsd.pipeline.context import AppContext
from newsd.pipeline.publish import in_its_story
from newsd.pipeline.score import Scorer
from newsd.pipeline.triage import ROUTINE, Arrival, Triage, topics_of
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store import items, signals, stories
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.rules import Rules

_NO_TOPICS = {"topics": (), "topic_tickers": ()}


@dataclass(frozen=True)
class Period:
    """The signals recorded from `start` on, the oldest first, for items with these timings."""

    start: datetime
    timings: Sequence[Timing]
    signals: Sequence[Signal]

    @classmethod
    def read(
        cls, connection: Connection, start: datetime, timings: Sequence[Timing] = MAY_ALERT
    ) -> Self:
        return cls(start, timings, list(signals.since(connection, start, timings)))


def signals_under(
    connection: Connection, context: AppContext, rules: Rules, period: Period
) -> list[Signal]:
    """Oldest first. What the filter dropped and a topic now admits is scored locally."""
    relevance = context.relevance_of(watched_companies(connection, context.tickers), rules)
    recorded = {signal.item.id: signal for signal in period.signals}
    seen = items.since(connection, period.start, period.timings) if rules.topics else ()
    on_topics = [each for each in map(_arrival, seen) if topics_of(each.entry, relevance)]
    found = list(_on_topics(on_topics, recorded, context, relevance))
    ids = {arrival.id for arrival in on_topics}
    found += [
        (_without_topics(signal, context.settings, rules), None)
        for id_, signal in recorded.items()
        if id_ not in ids and not signal.item.is_only_on_a_topic
    ]
    story_ids = list({signal.item.story_id for signal in period.signals})
    told = stories.tiers_told_before(connection, story_ids, period.start, period.timings)
    found.sort(key=lambda pair: pair[0].created_at)
    return list(_told_once(found, items.by_id(connection, list(recorded)), told))


def is_answer_of(result: LaneResult, settings: Settings) -> bool:
    """Whether the model and the prompt that these settings give its lane produced it."""
    if settings.llm is None:
        return result.backend == "local"
    lane = result.agent_id
    version = version_of(instructions_for(lane, settings.lane(lane).prompt))
    return (result.model, result.prompt_version) == (settings.model_for(lane), version)


def count_from_other_models(recorded: Sequence[Signal], settings: Settings) -> int:
    """How many of the signals came from other models or prompts than these settings have."""
    lanes, fingerprint = settings.lane_ids, prompts_and_models_digest(settings)

    def differs(signal: Signal) -> bool:
        results = [each for each in signal.agents_breakdown if each.agent_id in lanes]
        is_as_asked = all(each.error or is_answer_of(each, settings) for each in results)
        if not (is_as_asked or signal.is_local_only):
            return True
        # The fingerprint also shows an added lane or a temperature, unless a lane was turned off.
        is_whole = settings.llm is not None and len(results) == len(signal.agents_breakdown)
        return is_whole and signal.fingerprint not in (None, fingerprint)

    return sum(map(differs, recorded))


def _on_topics(
    arrivals: Sequence[Arrival],
    recorded: Mapping[str, Signal],
    context: AppContext,
    relevance: RelevanceIndex,
) -> Iterator[tuple[Signal, StoredItem | None]]:
    """Each arrival's signal, and its item as triage places it among these arrivals alone."""
    settings, scorer = context.settings, Scorer(context, None)
    triage = Triage((), relevance, stories=settings.stories.enabled)
    lanes = context.enabled_lanes({})
    for stored, case in triage.admit_all(arrivals, relevance):
        if signal := recorded.get(stored.item.id):
            marks = {name: getattr(stored.item, name) for name in _NO_TOPICS}
            signal = signal.model_copy(update={"item": signal.item.model_copy(update=marks)})
            yield with_rules(merged_again(signal, settings), relevance.rules), stored
        elif case and not stored.repeats:
            plan = plan_for(case.item, lanes, settings.orchestrator, None)
            signal = scorer.score_locally(case, stored.timing, (), plan)
            as_then = {
                "timing": stored.timing,
                "late": False,
                "created_at": case.item.first_seen_at,
            }
            yield signal.model_copy(update=as_then), stored


def _without_topics(signal: Signal, settings: Settings, rules: Rules) -> Signal:
    changes = {"item": signal.item.model_copy(update=_NO_TOPICS), "topic_floor": None}
    return with_rules(merged_again(signal.model_copy(update=changes), settings), rules)


def merged_again(signal: Signal, settings: Settings) -> Signal:
    """The recorded answers, merged under these weights, lanes and urgency rule."""
    lanes = settings.lane_ids
    answers = answers_in(each for each in signal.agents_breakdown if each.agent_id in lanes)
    if not answers:
        return signal
    bounds = UrgencyBounds.of(signal.item, settings)
    merged = vars(merge_answers(answers, settings, bounds))
    return signal.model_copy(update=merged | {"hard_rule": bounds.hard_rule})


def _told_once(
    found: Sequence[tuple[Signal, StoredItem | None]],
    recorded: Mapping[str, StoredItem],
    told: defaultdict[str, list[Urgency]],
) -> Iterator[Signal]:
    """Mark each signal as a repeat or an update. `told` holds its story's earlier tiers.

    A signal on a topic is a repeat if its recorded story or its new one was told.
    """
    for signal, stored in found:
        story_ids = {signal.item.story_id, (stored or signal).item.story_id}
        if as_recorded := recorded.get(signal.item.id):
            unmarked = signal.model_copy(update={"repeat_of_told": False, "story_update": None})
            signal = in_its_story(unmarked, as_recorded, told[signal.item.story_id])
        if stored:
            tiers = [tier for story in story_ids for tier in told[story]]
            is_lifted = signal.topic_floor is not None or not signal.repeat_of_told
            unmarked = signal.model_copy(update={"repeat_of_told": not is_lifted})
            signal = in_its_story(unmarked, stored, tiers)
        for story in story_ids:
            told[story].append(signal.told_as)
        yield signal


def _arrival(stored: StoredItem) -> Arrival:
    item, note = stored.item, stored.note or ""
    is_ignored = stored.state is ItemState.UNMATCHED and not note.startswith(ROUTINE)
    entry = Entry(
        title=item.title,
        summary=item.summary,
        url=item.url,
        published_at=item.published_at,
        publisher=item.publisher,
        tickers=item.tickers,
        match_text=not item.tickers,
        ignored=note if is_ignored and note else None,
        facts=item.facts,
    )
    return Arrival(item.id, entry, item.source, item.source_kind, item.first_seen_at, stored.timing)
