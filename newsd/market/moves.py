"""Decides which moves in a round of quotes are new, and which of them are told together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from newsd.core.move import WHOLE_MARKET, Move, MoveReport, Turn
from newsd.core.quote import Quote
from newsd.market.listings import Asset, listing_of, market_benchmark
from newsd.market.sessions import trading_day_of, trading_days
from newsd.market.thresholds import is_large

# A market has moved when its benchmark has, or when most of what is watched in it has.
_MARKET_PCT, _BROAD_MARKET_PCT = 2.0, 1.0
_FEWEST_FOR_BREADTH, _BROAD_SHARE = 3, 0.6
# A move this many times the market's or the sector's has a reason of its own.
_MAX_TIMES_THE_GROUP = 3


class Told(NamedTuple):
    """A move that the price watch has already reported."""

    story_id: str
    report: MoveReport


class _NewMove(NamedTuple):
    move: Move
    turn: Turn | None = None
    follows: Told | None = None


def moves_in(quote: Quote) -> list[Move]:
    """The move since the last close. After hours, also the whole day's, which comes second.

    What happens after hours counts towards the next day, so the next morning is the same move.
    """
    today = trading_day_of(quote.ticker, quote.traded_at)
    days = trading_days(quote.ticker, today.day, -1)
    closed_before = next(day.closes for day in days if day.day < today.day)
    if not (quote.extended and quote.traded_at >= today.closes):
        return [Move(quote=quote, since=closed_before)]
    moves = [Move(quote=quote, since=today.closes)]
    if quote.previous_close:
        whole_day = {"last_close": quote.previous_close, "previous_close": None, "extended": False}
        moves.append(Move(quote=quote.model_copy(update=whole_day), since=closed_before))
    return moves


def turn_from(told_pct: float, percent: float) -> Turn | None:
    """For a move that is large now, and was told at `told_pct`."""
    if told_pct * percent < 0:
        return Turn.REVERSED
    return Turn.DOUBLED if abs(percent) >= 2 * abs(told_pct) else None


@dataclass(frozen=True)
class Round:
    """All that one round of the watch decides from."""

    moves: Mapping[str, Sequence[Move]]
    """By ticker, for all that were quoted, benchmarks among them."""
    thresholds: Mapping[str, float]
    """For each watched ticker that may have moved enough."""
    scaled: frozenset[str]
    """Those whose threshold is the default one, and so also counts against the market."""
    sectors: Mapping[str, str | None]
    """For every watched ticker."""
    told: Sequence[Told]
    """The last days' items, oldest first."""

    @property
    def movers(self) -> list[str]:
        """The tickers with a move that has not been told."""
        return [new.move.ticker for new in self._new]

    def reports(self, with_own_news: frozenset[str] = frozenset()) -> Iterator[MoveReport]:
        """One for each group that moved together, and one for each other mover."""
        groups: defaultdict[tuple[object, ...], list[_NewMove]] = defaultdict(list)
        for new in self._new:
            move = new.move
            shared_by = None if move.ticker in with_own_news else self._shared_by(move)
            market = listing_of(move.ticker).calendar
            groups[(shared_by, market, move.is_fall) if shared_by else (None, move)].append(new)
        for (scope, *_), group in groups.items():
            yield self._together(group, str(scope)) if scope else _alone(group[0])

    @cached_property
    def _new(self) -> list[_NewMove]:
        found = filter(None, map(self._new_move, self.thresholds))
        return sorted(found, key=lambda new: (-abs(new.move.percent), new.move.ticker))

    @cached_property
    def _told_by_ticker(self) -> defaultdict[str, list[tuple[Move, Told]]]:
        found: defaultdict[str, list[tuple[Move, Told]]] = defaultdict(list)
        for told in self.told:
            for move in told.report.moves:
                found[move.ticker].append((move, told))
        return found

    def _new_move(self, ticker: str) -> _NewMove | None:
        threshold, earlier = self.thresholds[ticker], self._told_by_ticker[ticker]
        for move in self.moves[ticker]:
            benchmark = listing_of(ticker).benchmark if ticker in self.scaled else None
            if is_large(move.percent, threshold, self._percent_of(benchmark, move) or 0):
                return _as_new_move(move.model_copy(update={"threshold": threshold}), earlier)
            if any(old.since == move.since for old, _ in earlier):
                break  # it was told after hours, and must not come again as the day's move
        return None

    def _percent_of(self, ticker: str | None, like: Move) -> float | None:
        same_span = (m for m in self.moves.get(ticker or "", ()) if m.since == like.since)
        return next((move.percent for move in same_span), None)

    def _shared_by(self, move: Move) -> str | None:
        """The market or the sector, if it has gone the same way and far enough to explain it."""
        sign, size = -1 if move.is_fall else 1, abs(move.percent)
        calendar, sector = listing_of(move.ticker).calendar, self.sectors[move.ticker]
        percents = {
            ticker: sign * percent
            for ticker in self.sectors
            if listing_of(ticker).calendar == calendar
            and (percent := self._percent_of(ticker, move)) is not None
        }
        benchmark = self._percent_of(market_benchmark(move.ticker), move)
        market = self._market_pct(percents, None if benchmark is None else sign * benchmark)
        # Coins are a sector, so that Bitcoin goes with the rest.
        if (
            size <= _MAX_TIMES_THE_GROUP * market
            and listing_of(move.ticker).asset is not Asset.COIN
        ):
            return WHOLE_MARKET
        peers = {t: percents[t] for t in percents if t != move.ticker and self.sectors[t] == sector}
        if not (sector and peers):
            return None
        fellows = [pct for t, pct in peers.items() if pct >= self.thresholds.get(t, float("inf"))]
        typical = median(peers.values())
        with_it = [*fellows, typical] if typical >= move.threshold / 2 else fellows
        return sector if any(size <= _MAX_TIMES_THE_GROUP * pct for pct in with_it) else None

    def _market_pct(self, percents: Mapping[str, float], benchmark: float | None) -> float:
        """How far the market has gone in the direction that `percents` counts in, or 0."""
        far = [ticker for ticker, percent in percents.items() if percent >= _MARKET_PCT]
        is_broad = (
            len(far) >= max(_FEWEST_FOR_BREADTH, _BROAD_SHARE * len(percents))
            and len({self.sectors[ticker] or ticker for ticker in far}) > 1
            and (benchmark is None or benchmark >= _BROAD_MARKET_PCT)
        )
        found = max(benchmark or 0, median(percents.values()) if is_broad else 0)
        return found if found >= _MARKET_PCT else 0

    def _together(self, group: Sequence[_NewMove], shared_by: str) -> MoveReport:
        """A group's report. Later movers fill in its message, until the group goes twice as far."""
        report = MoveReport(moves=tuple(new.move for new in group), shared_by=shared_by)
        sent = [
            told
            for told in self.told
            if told.report.shared_by == shared_by
            and told.report.lead.since == report.lead.since
            and (told.report.turn or not told.report.story_id)
        ]
        if not sent:
            alone = _alone(group[0]) if len(group) == 1 else report
            return alone.model_copy(update={"shared_by": shared_by})
        turn = turn_from(_typical(sent[-1].report), _typical(report))
        return report.model_copy(update={"story_id": sent[-1].story_id, "turn": turn})


def _as_new_move(move: Move, earlier: Sequence[tuple[Move, Told]]) -> _NewMove | None:
    """None if it was told since its close, and has neither doubled nor reversed since."""
    since_close = [(m, told) for m, told in earlier if m.since == move.since or m.at > move.since]
    if not since_close:
        return _NewMove(move)
    old, told = since_close[-1]
    from_this_close = (old.quote.price / move.quote.last_close - 1) * 100
    told_pct = old.percent if old.since == move.since else from_this_close
    if old.since != move.since and abs(told_pct) < move.threshold / 2:
        return _NewMove(move)  # what was told after the close had happened before it
    turn = turn_from(told_pct, move.percent)
    return _NewMove(move, turn, told) if turn else None


def _alone(new: _NewMove) -> MoveReport:
    """One ticker's report. If it was last told with a group, it begins a story of its own."""
    if new.follows is None or len(new.follows.report.moves) > 1:
        return MoveReport(moves=(new.move,))
    return MoveReport(moves=(new.move,), turn=new.turn, story_id=new.follows.story_id)


def _typical(report: MoveReport) -> float:
    return median(move.percent for move in report.moves)
