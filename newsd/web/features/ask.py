"""Questions, and the filed figures that answer them."""

from typing import Annotated, cast

from pydantic import Field

from newsd.ops.research import asker_for, open_models
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.asker import MAX_QUESTION_CHARS
from newsd.research.facts.key_facts import KeyFacts, key_facts
from newsd.store.engine.writer import Store
from newsd.web.ask_examples import examples
from newsd.web.features.portfolio import holdings_changed
from newsd.web.inputs import HttpError, Input, Text, Ticker
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


class AskBody(Input):
    question: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION_CHARS)]
    conversation: Text | None = Field(None, description="An earlier answer's, to follow up on it.")
    local: bool = Field(False, description="Use no model, even if one is set.")


@routes.api("POST", "/ask")
async def ask(site: Site, body: AskBody) -> Answer:
    """Ask a question, try a what-if or state a view, as `newsd ask --json`."""
    async with open_models(site.context, site.daemon.store, local=body.local) as models:
        # The site reads and writes as a store does, but never on the threads that alerts use.
        asker = asker_for(site.context, cast(Store, site), models)
        answer = await asker.ask(body.question, body.conversation)
    if answer.kind is AnswerKind.REMEMBERED:
        await holdings_changed(site)
    return answer


@routes.api("GET", "/tickers/{ticker}/facts")
async def get_facts(site: Site, ticker: Ticker) -> KeyFacts:
    """The main figures of a company's latest fiscal year and quarter."""
    if found := await site.read(key_facts, ticker):
        return found
    raise HttpError(404, f"ticker: no facts are loaded for {ticker}; run: newsd facts sync")


@routes.page("/ask", "ask.html", tab="Ask")
async def ask_page(site: Site) -> View:
    return {"max_chars": MAX_QUESTION_CHARS, "examples": await site.read(examples, site.context)}
