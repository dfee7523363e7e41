"""Getting the other config's replies: from the ledger if they are there, else from its model."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from newsd.agents.case import Case
from newsd.config.llm import LlmSettings
from newsd.core.clock import Clock
from newsd.core.lanes import LaneAnswer
from newsd.core.reply import Reply
from newsd.llm.client import PAID_TRIES_PER_MODEL, ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Ledger, Question
from newsd.store import ledger
from newsd.store.engine.writer import Store

Read = Callable[[Reply], LaneAnswer]
Answered = tuple[LaneAnswer, Reply, ModelError | None]


@dataclass(frozen=True)
class ComparisonLedger:
    """One item's replies. New ones are filed by request, where the daemon never looks."""

    store: Store
    item_id: str
    replies: defaultdict[str, list[Reply]]
    request_ids: Mapping[str, str]
    unchanged: Collection[str]
    """The callers for which the daemon's own replies stand."""
    now: Clock

    def saved(self, caller: str) -> list[Reply]:
        recorded = self.replies[caller] if caller in self.unchanged else []
        return recorded + self.replies[self._filed_as(caller)]

    async def save(self, caller: str, reply: Reply) -> None:
        name = self._filed_as(caller)
        self.replies[name].append(reply)
        number = len(self.replies[name])
        await self.store.write_with_retry(
            ledger.save, self.item_id, name, number, reply, self.now()
        )

    def _filed_as(self, caller: str) -> str:
        return f"{ledger.COMPARE}:{self.request_ids.get(caller)}:{caller}"


class Buyer:
    """Sends questions to the model until it is stopped. Calls in flight then still finish."""

    def __init__(self, client: ModelClient, stopped: asyncio.Event, bought: list[Reply]) -> None:
        """Each reply that it pays for is added to `bought`."""
        self._client, self._stopped, self._bought = client, stopped, bought
        # Questions queue here rather than in the client, where a stop could not reach them.
        self._slots = asyncio.Semaphore(client.settings.max_in_flight)

    async def ask(self, question: Question, ledger: Ledger, read: Read) -> Answered:
        async with self._slots:
            if self._stopped.is_set():
                raise ModelError(Cause.NO_ACCESS, "the comparison was stopped")
            had = len(ledger.saved(question.caller))
            try:
                return await self._client.ask(question, ledger, read)
            finally:
                self._bought += ledger.saved(question.caller)[had:]


@dataclass
class ItemAsker:
    """The model client for one item's lanes. With no buyer it only lists what would be bought."""

    settings: LlmSettings
    case: Case
    buyer: Buyer | None
    asked: list[str] = field(default_factory=list)
    unanswered: list[Question] = field(default_factory=list)
    errors: list[ModelError] = field(default_factory=list)
    unusable: list[ModelError] = field(default_factory=list)

    async def ask(self, question: Question, ledger: Ledger, read: Read) -> Answered:
        self.asked.append(question.caller)
        if saved := self._saved(question, ledger, read):
            return saved
        if self.buyer is None:
            self.unanswered.append(question)
            # The local score stands in, to foresee whether a second pass would follow.
            guess = {"impact_score": self.case.local_impact, "confidence_score": 1}
            reply = Reply(model="", text=json.dumps(guess))
            return read(reply), reply, None
        try:
            answer, reply, _ = await self.buyer.ask(question, ledger, read)
        except ModelError as error:
            self._saved(question, ledger, read)  # raises if the failure is final
            self.unanswered.append(question)
            self.errors.append(error)
            raise
        return answer, reply, None  # as a later run will find it, even from the backup model

    def _saved(self, question: Question, ledger: Ledger, read: Read) -> Answered | None:
        """The first usable saved reply. Raises if all the paid tries were spent without one."""
        models = {question.model or self.settings.model, self.settings.backup_model} - {None}
        replies = ledger.saved(question.caller)
        for number, reply in enumerate(replies, 1):
            try:
                return read(reply), reply, None
            except ModelError as error:
                if number == len(replies) >= PAID_TRIES_PER_MODEL * len(models):
                    self.unusable.append(error)
                    raise
        return None
