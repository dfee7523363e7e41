"""Has a model reword a question, plan look-ups and write prose. It never supplies a figure."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from newsd.core.reply import Reply
from newsd.core.text import one_line, shorten
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, Question, as_data, closed_object
from newsd.llm.semaphore import Priority
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.verification import supported_sentences
from newsd.research.facts.citations import Citation
from newsd.research.facts.metrics import metrics
from newsd.text.prompt_injection import may_be_instruction

CALLER = "ask"
MAX_LOOK_UPS = 4
_MAX_TEXT_CHARS = 1500
_ACTIONS = ("restate", "look_up", "answer", "not_known")
_SCHEMA = closed_object(action={"type": "string", "enum": _ACTIONS}, text={"type": "string"})

LookUp = Callable[[str], Awaitable[Answer]]


def _instructions() -> str:
    known = ", ".join(metric.en.split(" (")[0] for metric in metrics().values() if metric.said)
    return f"""\
You are the researcher for an investor's question. You know no figures and do no arithmetic: a \
look-up tool does both. It reads plain English such as "AAPL revenue in Q3 of fiscal 2024", \
"AAPL net income growth from fiscal 2022 to fiscal 2024", "AAPL capex as a share of revenue in \
the latest year", "What does AAPL say about suppliers?" and "NVDA news on 2026-06-09". \
Its figures are: {known}.

Choose one action.
- restate: one look-up answers the whole question. `text` is that look-up. Keep every qualifier: \
a product's or region's figure, an adjusted one or a forecast is not the company's filed figure.
- look_up: you need this result before going on. `text` is the look-up.
- answer: `text` is the answer, at most four sentences in the language of the question, from the \
numbered evidence alone. Copy figures exactly and cite like [1]. Give no advice.
- not_known: the tool or the evidence cannot answer it. `text` is empty.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"action": "<action>", "text": "<text>"}}"""


@dataclass
class TokenLedger:
    """Counts the tokens spent on one question. It saves no replies, as an answer never resumes."""

    tokens: int = 0

    def saved(self, caller: str) -> list[Reply]:
        return []

    async def save(self, caller: str, reply: Reply) -> None:
        self.tokens += (reply.input_tokens or 0) + (reply.output_tokens or 0)


@dataclass
class _Evidence:
    texts: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)

    def add(self, found: Answer) -> None:
        """One entry for each citation, so that a number in the prose points at its source."""
        if not found.citations:
            self.misses.append(found.answer)
        lines = found.answer.split("\n")[-len(found.citations) :]
        for index, citation in enumerate(found.citations):
            said = lines[min(index, len(lines) - 1)].removesuffix(f" [{index + 1}]")
            if citation not in self.citations and not may_be_instruction(said):
                self.citations.append(citation)
                self.texts.append(f"{said} ({citation.title})")


async def reason(
    models: ModelClient,
    model: str | None,
    ledger: TokenLedger,
    question: str,
    tickers: Sequence[str],
    first: Answer,
    look_up: LookUp,
    max_look_ups: int,
) -> Answer:
    """Improve on `first`, the rules' answer, which stands if the model has nothing supported."""
    evidence = _Evidence()
    evidence.add(first)
    for left in reversed(range(max_look_ups + 1)):
        shown = {
            "numbered": dict(enumerate(evidence.texts, 1)),
            "not_found": evidence.misses,
            "look_ups_left": left,
        }
        asked = {"question": question, "tickers": tickers}
        material = f"<evidence>\n{as_data(shown)}\n</evidence>\n<item>\n{as_data(asked)}\n</item>"
        prompt = Question(
            caller=CALLER,
            model=model,
            instructions=_instructions(),
            material=material,
            schema=_SCHEMA,
            priority=Priority(can_wait=True, rank=0),
        )
        (action, text), _, _ = await models.ask(prompt, ledger, _read_step)
        if (
            action == "answer"
            and evidence.texts
            and (prose := supported_sentences(text, evidence.texts))
        ):
            return Answer(answer=prose, citations=tuple(evidence.citations), kind=AnswerKind.TEXT)
        if action not in ("restate", "look_up") or not left:
            break
        found = await look_up(text)
        # Once the model has read outside text, its choice of look-up sets no `value`.
        if action == "restate" and not evidence.texts and found.kind is not AnswerKind.TEXT:
            return found
        evidence.add(found)
    return first


def _read_step(reply: Reply) -> tuple[str, str]:
    step = answer_in(reply, "action")
    if step["action"] not in _ACTIONS or not isinstance(step.get("text") or "", str):
        raise ModelError(Cause.BAD_ANSWER, "the answer names no known action")
    return step["action"], shorten(one_line(step.get("text") or ""), _MAX_TEXT_CHARS)
