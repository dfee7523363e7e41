"""Votes, the review queue and the playbook."""

from functools import partial
from typing import Annotated

from aiohttp import web
from pydantic import Field
from sqlalchemy import Connection

from newsd.core.feedback import VERBS, Verdict, VoteRecord
from newsd.core.paging import Window
from newsd.core.signal import Signal
from newsd.learning import feedback
from newsd.learning.feedback import PlaybookEntry, playbook
from newsd.ops import proposals
from newsd.store import feedback as stored
from newsd.web.features.signals import get_signal
from newsd.web.inputs import (
    HttpError,
    Input,
    Offset,
    Page,
    Paged,
    Text,
    page_from,
    quoted,
    refuse_if_newer,
)
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

_ON_THE_PAGE = 20


class ReasonBody(Input):
    reason: Annotated[str, Field(max_length=feedback.MAX_REASON_CHARS)] = ""


class VoteBody(ReasonBody):
    verdict: Verdict


class ReviewBody(ReasonBody):
    agree: bool


class LimitQuery(Paged):
    limit: int = Field(100, ge=1, le=10_000)


class ReviewQuery(LimitQuery):
    acted: bool = Field(False, description="List what newsd did by itself instead.")


class FeedbackPageQuery(Input):
    waiting: Offset = 0
    done: Offset = 0
    votes: Offset = 0


@routes.api("PUT", "/signals/{id}/feedback")
async def vote(site: Site, id: Text, body: VoteBody) -> VoteRecord:
    """Mark a signal's story useful, noise or missed. A second vote replaces the first."""
    signal = await get_signal(site, id)
    return await site.write(feedback.vote, signal, body.verdict, body.reason, site.context.now())


@routes.api("PUT", "/stories/{id}/feedback")
async def vote_on_story(site: Site, id: Text, body: VoteBody) -> VoteRecord:
    """Mark a story useful, noise or missed. A second vote replaces the first."""
    if not (signal := await site.read(feedback.signal_for_story, id)):
        raise HttpError(404, f"id: no story with a signal has the id {quoted(id)}")
    return await vote(site, signal.id, body)


@routes.api("DELETE", "/stories/{id}/feedback", status=204)
async def withdraw_story_vote(site: Site, id: Text, request: web.Request) -> None:
    """Take back the vote on a story."""
    await withdraw_vote(site, id, request)


@routes.api("DELETE", "/signals/{id}/feedback", status=204)
async def withdraw_vote(site: Site, id: Text, request: web.Request) -> None:
    """Take a vote back, so that it is no longer a precedent."""
    refuse_if_newer(request, "this vote", await site.read(stored.times_voted, id))
    if not await site.write(stored.withdraw, id):
        raise HttpError(404, f"id: there is no vote on {quoted(id)}")


@routes.api("POST", "/signals/{id}/review")
async def answer_proposal(site: Site, id: Text, body: ReviewBody) -> proposals.Answered:
    """Accept or override what was proposed or done. The answer is a vote.

    Accepting a proposal has it done to such news from now on. Overriding a mute sends the alert
    now, unless a digest has taken it already.
    """
    signal = await get_signal(site, id)
    answer = proposals.answer_proposal
    return await site.write(answer, site.context, signal, body.reason, agrees=body.agree)


@routes.api("GET", "/feedback")
async def list_cases(site: Site, query: LimitQuery) -> Page[VoteRecord]:
    """The votes, the latest first."""
    return page_from(await site.read(stored.listed, query.window))


@routes.api("GET", "/review")
async def list_proposals(site: Site, query: ReviewQuery) -> Page[Signal]:
    """Signals whose proposal waits for an answer. Each has it under `feedback`."""
    now = site.context.now()
    return page_from(await site.read(feedback.review_queue, now, query.window, acted=query.acted))


@routes.api("GET", "/playbook")
async def get_playbook(site: Site) -> list[PlaybookEntry]:
    """What has been learned, for each ticker and kind of news."""
    return await site.read(playbook, site.context.settings, site.context.now())


@routes.page("/feedback", "feedback.html", tab="Feedback")
async def feedback_page(site: Site, query: FeedbackPageQuery) -> View:
    settings, now = site.context.settings, site.context.now()

    def view(connection: Connection) -> View:
        queue = partial(feedback.review_queue, connection, now)
        return {
            "waiting": queue(Window(_ON_THE_PAGE, query.waiting)),
            "done": queue(Window(_ON_THE_PAGE, query.done), acted=True),
            "playbook": playbook(connection, settings, now),
            "all_votes": stored.listed(connection, Window(_ON_THE_PAGE, query.votes)),
            "is_enabled": settings.feedback.enabled,
            "cannot": [a for a in VERBS if not feedback.votes_can(settings, a)],
        }

    return await site.read(view)
