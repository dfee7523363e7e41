"""Which earlier votes bear on a piece of news, and how much they prove. Pure."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from newsd.core.feedback import Adjustment, Verdict, VoteRecord
from newsd.learning.similarity import ALIKE_WORDS, News, shared_wording, similarity

ACTS_ABOVE = 0.75

# One vote against keeps eleven fresh votes in favour from passing `ACTS_ABOVE`.
_CONTRARY_WEIGHT = 3
_OUTVOTED_BY = 3
_OTHER_TICKER_WEIGHT = 0.25
_MAX_OTHER_TICKER_SUPPORT = 2
_ENOUGH_VOTES = 10
_MISCLICKS_ALLOWED = 0.15


class Precedent(NamedTuple):
    """An earlier vote, weighted for or against muting or raising a signal."""

    record: VoteRecord
    news: News
    side: int
    """1 for the change, -1 against it, 0 for neither."""
    weight: float
    """Less with age, and for news that is only partly alike."""

    @property
    def is_stated(self) -> bool:
        """Whether it has a reason, is an override or says "missed", and so is no misclick."""
        vote = self.record
        return bool(vote.reason) or vote.overrides or vote.verdict is Verdict.MISSED


Votes = Sequence[Precedent]


class VoteEvidence(NamedTuple):
    """How strongly a set of votes supports a change, from 0 to 1."""

    confidence: float
    supporting: list[Precedent]
    """The highest weight first."""
    contrary: list[Precedent]
    objections: list[Precedent]
    """The contrary votes that were not misclicks."""
    is_loose: bool = False
    """The votes have little in common with the news but its kind."""


def side_of(record: VoteRecord, action: Adjustment) -> int:
    """1 if the vote supports `action`, -1 if against. A plain "useful" is 0 for a raise."""
    if record.verdict is Verdict.NOISE:
        return 1 if action == "muted" else -1
    if action == "muted":
        return -1
    return int(record.verdict is Verdict.MISSED or record.after == "raised")


def similar_votes(news: News, votes: Votes) -> list[Precedent]:
    alike = ((vote, similarity(news, vote.news)) for vote in votes)
    return [vote._replace(weight=vote.weight * share) for vote, share in alike if share]


def weigh_votes(own: Votes, elsewhere: Votes = ()) -> VoteEvidence:
    """Four fresh votes on the ticker pass `ACTS_ABOVE`. Other tickers can replace two of them."""
    ranked = sorted(own, key=lambda vote: (vote.weight, vote.record.voted_at), reverse=True)
    contrary = [vote for vote in ranked if vote.side < 0]
    # An override is a change of mind, so supporting votes before it no longer count.
    overrides = [vote.record.voted_at for vote in contrary if vote.record.overrides]
    supporting = [
        v for v in ranked if v.side > 0 and all(v.record.voted_at > at for at in overrides)
    ]
    objections, misclicks = _split_misclicks(contrary, supporting)
    support = _total_weight(supporting)
    if supporting and not any(vote.is_stated for vote in objections):
        support += _support_from_other_tickers(elsewhere)
    doubt = _CONTRARY_WEIGHT * _total_weight(objections) + _total_weight(misclicks)
    confidence = support / (support + doubt + 1)
    return VoteEvidence(confidence, supporting, objections + misclicks, objections)


def evidence_for_mute(news: News, ticker: str, own: Votes, recent: Votes) -> VoteEvidence:
    """The strongest evidence for a mute in the votes on one ticker.

    A kind of news is broad and sometimes wrong, and a user's topics cut across it. So the votes
    are weighed afresh for each trait of the headline, among those that share that trait.
    """
    # Unless the user also says what is useful, a lack of votes against proves nothing.
    marks_useful = sum(vote.record.verdict is Verdict.USEFUL for vote in recent) >= _ENOUGH_VOTES
    informative = recent if marks_useful else []
    others = [vote for vote in informative if ticker not in vote.news.tickers]
    own_alike, others_alike = similar_votes(news, own), similar_votes(news, others)
    binding = _binding_objections(news, own_alike)

    def weigh_trait(trait: str, here: Votes, elsewhere: Votes) -> VoteEvidence:
        return weigh_votes(_with_trait(trait, here, binding), _with_trait(trait, elsewhere))

    findings = [weigh_votes([])]
    for trait in sorted(news.traits):
        findings.append(weigh_trait(trait, own_alike, others_alike))
        # A trait that is noise wherever it turns up is a topic, whatever the kind.
        if _is_all_noise(_with_trait(trait, informative)):
            findings.append(weigh_trait(trait, own, others))
    narrow = max(findings, key=lambda found: found.confidence)
    broad = weigh_votes(own_alike, others_alike)
    if _is_all_noise([vote for vote in informative if vote.news.kind is news.kind]):
        return max(broad, narrow, key=lambda found: found.confidence)
    if narrow.confidence > ACTS_ABOVE or narrow.confidence > broad.confidence:
        return narrow
    return broad._replace(is_loose=broad.confidence > ACTS_ABOVE)


def _with_trait(trait: str, votes: Votes, also: Container[str] = ()) -> list[Precedent]:
    return [vote for vote in votes if trait in vote.news.traits or vote.record.signal_id in also]


def _binding_objections(news: News, own: Votes) -> set[str]:
    """The signal ids of the votes against that count whichever trait is weighed."""
    latest = max((vote.record.voted_at for vote in own), default=None)
    return {
        vote.record.signal_id
        for vote in own
        if vote.side < 0
        and (
            vote.is_stated
            or vote.record.voted_at == latest
            or shared_wording(news, vote.news) >= ALIKE_WORDS
        )
    }


def _split_misclicks(contrary: Votes, supporting: Votes) -> tuple[list[Precedent], list[Precedent]]:
    """Split into objections and misclicks: bare votes followed by three the other way."""
    latest = sorted(vote.record.voted_at for vote in supporting)[-_OUTVOTED_BY:]
    objections: list[Precedent] = []
    misclicks: list[Precedent] = []
    for vote in contrary:
        is_outvoted = sum(at > vote.record.voted_at for at in latest) == _OUTVOTED_BY
        (misclicks if is_outvoted and not vote.is_stated else objections).append(vote)
    return objections, misclicks


def _support_from_other_tickers(elsewhere: Votes) -> float:
    favour, against = (_total_weight([v for v in elsewhere if v.side == side]) for side in (1, -1))
    margin = max(favour - _CONTRARY_WEIGHT * against, 0)
    return min(margin * _OTHER_TICKER_WEIGHT, _MAX_OTHER_TICKER_SUPPORT)


def _is_all_noise(votes: Votes) -> bool:
    against = sum(vote.side < 0 for vote in votes)
    return len(votes) >= _ENOUGH_VOTES and against <= _MISCLICKS_ALLOWED * len(votes)


def _total_weight(votes: Votes) -> float:
    return sum(vote.weight for vote in votes)
