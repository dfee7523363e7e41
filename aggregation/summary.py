"""The English and Chinese summary, as a model writes it or else from a template."""

import structlog

from newsd.aggregation.figures import unsupported_figures
from newsd.aggregation.merge import top_answer
from newsd.config.destinations import Language
from newsd.core.reply import Reply
from newsd.core.signal import Signal, Summary, answers_in
from newsd.core.text import one_line, shorten
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, Ledger, Question, closed_object, present
from newsd.llm.semaphore import Priority
from newsd.stories.account import Account

log = structlog.get_logger()

CALLER = "summary"
MAX_SUMMARY_CHARS = 500

_INSTRUCTIONS = f"""\
Write the summary of a news alert for an investor reading on a phone: what happened, then why it \
matters to the companies named. Two short sentences at most, in English, and the same in \
simplified Chinese. Keep tickers as they are. Use only figures that appear in the item, and do no \
arithmetic. Do not mention scores. Give no advice.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"en": "<English>", "zh": "<Chinese>"}}"""
_SCHEMA = closed_object(en={"type": "string"}, zh={"type": "string"})

_MAX_TITLE_CHARS = 240


class Summariser:
    def __init__(self, models: ModelClient, model: str | None) -> None:
        self._models, self._model = models, model

    async def summarise(self, signal: Signal, ledger: Ledger, rank: float) -> Summary:
        """Always gives a summary: the plain one stands in for a failure or an invented figure."""
        answers = answers_in(signal.agents_breakdown)
        evidence = {
            "urgency": signal.urgency,
            "signal_type": signal.signal_type,
            "affected": {link.ticker: link.link_type for link in signal.tickers_linked},
            "leading_view": top_answer(answers).reasoning,
        }
        question = Question(
            caller=CALLER,
            model=self._model,
            instructions=_INSTRUCTIONS,
            material=present(signal.item, evidence),
            schema=_SCHEMA,
            priority=Priority(can_wait=True, rank=rank),
        )
        try:
            written, _, _ = await self._models.ask(question, ledger, read_summary)
        except ModelError as error:
            log.info("Using the plain summary", signal=signal.id, error=str(error))
            return plain_summary(signal)
        return _with_supported_figures(written, signal)


def read_summary(reply: Reply) -> Summary:
    fields = answer_in(reply, "en")
    en, zh = (one_line(t) if isinstance(t, str) else "" for t in (fields["en"], fields.get("zh")))
    if not en or not zh:
        raise ModelError(Cause.BAD_ANSWER, "the summary lacks its English or its Chinese")
    return Summary(en=shorten(en, MAX_SUMMARY_CHARS), zh=shorten(zh, MAX_SUMMARY_CHARS))


def _with_supported_figures(written: Summary, signal: Signal) -> Summary:
    """Replace each language's summary with the plain one if it has a figure that the item lacks."""
    item, plain = signal.item, plain_summary(signal)
    evidence = " ".join((item.title, item.summary, *item.named, *item.neighbours))
    return Summary(
        en=plain.en if unsupported_figures(written.en, evidence) else written.en,
        zh=plain.zh if unsupported_figures(written.zh, evidence) else written.zh,
    )


def plain_summary(signal: Signal) -> Summary:
    """The summary when no model writes it. It adds no figure, and ends in the headline."""
    account, title = Account(signal), _quoted_title(signal)
    english, chinese = (
        " · ".join(filter(None, (account.subject(language), _what_happened(account, language))))
        for language in ("en", "zh")
    )
    return Summary(en=f"{english}: {title}", zh=f"{chinese}。原文标题：{title}")


def _what_happened(account: Account, language: Language) -> str:
    """The event and its figures. Empty if newsd cannot say."""
    told = account.description(language)
    return " · ".join((told.label, *told.lines)) if told.label else ""


def written_summary(signal: Signal) -> tuple[str | None, str | None]:
    """The English and the Chinese that a model wrote. Any other summary ends in the headline."""
    if signal.item.facts.move:
        return None, None
    titles = (_quoted_title(signal), signal.item.title)
    english, chinese = (
        None if text is None or text.endswith(titles) else text
        for text in (signal.summary_en, signal.summary_zh)
    )
    return english, chinese


def _quoted_title(signal: Signal) -> str:
    return shorten(signal.item.title, _MAX_TITLE_CHARS)
