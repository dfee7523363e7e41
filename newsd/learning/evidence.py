"""Which earlier votes bear on a piece of news, and how much they prove. Pure."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from newsd.core.feedback import Adjustment, Verdict, VoteRecord
from newsd.learning.similarity import ALIKE_WORDS, News, likeness, shared_wording

ACTS_ABOVE = 0.75

# One "I needed this" keeps eleven fresh "noise" votes under the bar.
_CONTRARY_WEIGHT = 3
_OUTVOTED_BY = 3
_OTHER_TICKER_WEIGHT = 0.25
_MOST_BORROWED = 2
_ENOUGH_VOTES = 10
_SLIPS_ALLOWED = 0.15


class Precedent(NamedTuple):
    case: VoteRecord
    news: News
    side: int
    """1 for the change, -1 against it, 0 for neither."""
    weight: float
    """Less with age, and for news that is only partly alike."""

    @property
    def is_stated(self) -> bool:
        """More than a bare click."""
        return bool(self.case.reason) or self.case.overrides or self.case.verdict is Verdict.MISSED


class Evidence(NamedTuple):
    confidence: float
    cases: list[Precedent]
    """For, the weightiest first."""
    contrary: list[Precedent]
    objections: list[Precedent]
    """The contrary cases that were no slip."""
    is_loose: bool = False
    """The cases have little in common with the news but its kind."""


def side_of(case: VoteRecord, action: Adjustment) -> int:
    """1 for, -1 against. "Useful" on a digest item is content with it, and asks for no alert."""
    if case.verdict is Verdict.NOISE:
        return 1 if action == "muted" else -1
    if action == "muted":
        return -1
    return int(case.verdict is Verdict.MISSED or case.after == "raised")


def related(news: News, votes: Sequence[Precedent]) -> list[Precedent]:
    alike = ((vote, likeness(news, vote.news)) for vote in votes)
    return [vote._replace(weight=vote.weight * share) for vote, share in alike if share]


def weigh(own: Sequence[Precedent], elsewhere: Sequence[Precedent] = ()) -> Evidence:
    """Four fresh votes on the ticker clear the bar. Other tickers can stand in for two of them."""
    ranked = sorted(own, key=lambda vote: (vote.weight, vote.case.voted_at), reverse=True)
    contrary = [vote for vote in ranked if vote.side < 0]
    # To reverse what newsd did is to change one's mind: what came before it counts no more.
    overrides = [vote.case.voted_at for vote in contrary if vote.case.overrides]
    backing = [v for v in ranked if v.side > 0 and all(v.case.voted_at > at for at in overrides)]
    objections, slips = _sort_out_slips(contrary, backing)
    support = _total(backing)
    if backing and not any(vote.is_stated for vote in objections):
        support += _borrowed(elsewhere)
    doubt = _CONTRARY_WEIGHT * _total(objections) + _total(slips)
    return Evidence(support / (support + doubt + 1), backing, objections + slips, objections)


def for_a_mute(
    news: News, ticker: str, own: Sequence[Precedent], recent: Sequence[Precedent]
) -> Evidence:
    """The best case that the votes on one ticker make for a mute.

    A kind of news is broad and sometimes wrong, and a user's topics cut across it. So the votes
    are weighed afresh for each trait of the headline, among the cases that share that trait.
    """
    # Unless the user also says what is useful, a lack of votes against proves nothing.
    is_telling = sum(vote.case.verdict is Verdict.USEFUL for vote in recent) >= _ENOUGH_VOTES
    telling = recent if is_telling else []
    others = [vote for vote in telling if ticker not in vote.news.tickers]
    own_alike, others_alike = related(news, own), related(news, others)
    binding = _binding(news, own_alike)
    findings = [weigh([])]
    for trait in sorted(news.traits):
        findings.append(weigh(_with(trait, own_alike, binding), _with(trait, others_alike)))
        # A trait that is noise wherever it turns up is a topic, whatever the kind.
        if _is_all_noise(_with(trait, telling)):
            findings.append(weigh(_with(trait, own, binding), _with(trait, others)))
    narrow = max(findings, key=lambda found: found.confidence)
    broad = weigh(own_alike, others_alike)
    if _is_all_noise([vote for vote in telling if vote.news.kind is news.kind]):
        return max(broad, narrow, key=lambda found: found.confidence)
    if narrow.confidence > ACTS_ABOVE or narrow.confidence > broad.confidence:
        return narrow
    return broad._replace(is_loose=broad.confidence > ACTS_ABOVE)


def _with(trait: str, votes: Sequence[Precedent], also: Container[str] = ()) -> list[Precedent]:
    return [vote for vote in votes if trait in vote.news.traits or vote.case.signal_id in also]


def _binding(news: News, own: Sequence[Precedent]) -> set[str]:
    """The votes against that count whichever trait is weighed, by their signals' ids."""
    latest = max((vote.case.voted_at for vote in own), default=None)
    return {
        vote.case.signal_id
        for vote in own
        if vote.side < 0
        and (
            vote.is_stated
            or vote.case.voted_at == latest
            or shared_wording(news, vote.news) >= ALIKE_WORDS
        )
    }


def _sort_out_slips(
    contrary: Sequence[Precedent], backing: Sequence[Precedent]
) -> tuple[list[Precedent], list[Precedent]]:
    """Objections, then slips: bare clicks after which the user went on voting the other way."""
    latest = sorted(vote.case.voted_at for vote in backing)[-_OUTVOTED_BY:]
    objections: list[Precedent] = []
    slips: list[Precedent] = []
    for vote in contrary:
        is_outvoted = sum(at > vote.case.voted_at for at in latest) == _OUTVOTED_BY
        (slips if is_outvoted and not vote.is_stated else objections).append(vote)
    return objections, slips


def _borrowed(elsewhere: Sequence[Precedent]) -> float:
    favour, against = (_total([v for v in elsewhere if v.side == side]) for side in (1, -1))
    margin = max(favour - _CONTRARY_WEIGHT * against, 0)
    return min(margin * _OTHER_TICKER_WEIGHT, _MOST_BORROWED)


def _is_all_noise(votes: Sequence[Precedent]) -> bool:
    against = sum(vote.side < 0 for vote in votes)
    return len(votes) >= _ENOUGH_VOTES and against <= _SLIPS_ALLOWED * len(votes)


def _total(votes: Sequence[Precedent]) -> float:
    return sum(vote.weight for vote in votes)
