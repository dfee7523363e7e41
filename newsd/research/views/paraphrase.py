"""Has a model paraphrase an unusual wording into one that the rules can parse."""

import re

from newsd.core.reply import Reply
from newsd.core.text import one_line, shorten
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, Ledger, Question, as_data, closed_object
from newsd.llm.semaphore import Priority
from newsd.research.views.sentence import Sentence
from newsd.research.views.wording import NUMBER
from newsd.store.views import MAX_TEXT_CHARS

_INSTRUCTIONS = f"""\
You are the interpreter of an investor's message about their own portfolio. Restate it in plain \
English in one of the forms below. Keep its figures, add none, and use tickers for companies.

What they state as their own: "I own 100 shares of NVDA", "I bought 10 shares of AAPL", "I sold \
half of my AMD", "I want to reduce my exposure to semiconductors to 20%", "I want to increase my \
exposure to MSFT", "I want to save $500000 for retirement by 2045", "My risk tolerance is low", \
"I am bullish on TSM", "I am bearish on banks", "I expect inflation of 3%".
What they suppose: "What if I sold half of my NVDA?", "What if semiconductors fell 20%?"
What they ask: "What is my exposure to TSM?", "How much must I save for $100000 in 10 years?"

A supposition or a question must stay one. If it is someone else's view, a passing remark, or \
about anything else, `text` is empty.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"text": "<text>"}}"""


async def paraphrase(models: ModelClient, model: str | None, ledger: Ledger, message: str) -> str:
    question = Question(
        caller="ask",
        model=model,
        instructions=_INSTRUCTIONS,
        material=f"<item>\n{as_data({'message': message})}\n</item>",
        schema=closed_object(text={"type": "string"}),
        priority=Priority(can_wait=True, rank=0),
    )
    return (await models.ask(question, ledger, _read))[0]


def is_faithful(reworded: Sentence, original: Sentence) -> bool:
    """Whether the paraphrase has no figure that the original lacks."""
    return _figures(reworded) <= _figures(original)


def _figures(sentence: Sentence) -> set[float]:
    return set(map(float, re.findall(NUMBER, sentence.text)))


def _read(reply: Reply) -> str:
    text = answer_in(reply, "text")["text"]
    if not isinstance(text, str | None):
        raise ModelError(Cause.BAD_ANSWER, "the restatement is not text")
    return shorten(one_line(text or ""), MAX_TEXT_CHARS)
