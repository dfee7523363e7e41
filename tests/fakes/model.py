"""A scripted OpenAI-compatible server. It proves plumbing, never judgement."""

import json
import re
from dataclasses import dataclass

from newsd.core.urgency import tier_of
from tests.fakes.server import Answer


@dataclass
class Call:
    caller: str
    """A lane id, `orchestrator` or `summary`."""
    item: dict
    evidence: dict
    body: dict
    request: object

    @property
    def title(self):
        return self.item["title"]


def lane(impact, confidence=0.8, **fields):
    return {
        "signal_type": "earnings",
        "urgency": tier_of(impact),
        "impact_score": impact,
        "confidence_score": confidence,
        "tickers_linked": [],
        "reasoning": "Scripted.",
        **fields,
    }


def completion(content, *, delay_s=0, tokens=(500, 50)):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Answer({"choices": [choice], "usage": usage}, delay_s=delay_s)


class ScriptedModel:
    """`script(call)` gives the model's text, a value to send as JSON, or a whole `Answer`.

    Where it gives None, lanes score `impact`, and the other callers say something ordinary.
    """

    def __init__(self, server):
        self.calls = []
        self.impact = 0.7
        self.delay_s = 0
        self.script = lambda call: None
        server.serve("/v1/chat/completions", self._answer)
        self._base_url = server.url("/v1")

    def settings(self, **more):
        return {"base_url": self._base_url, "api_key": "sk-test-key", "model": "scripted", **more}

    def calls_by(self, caller):
        return [call for call in self.calls if call.caller == caller]

    def _answer(self, request):
        call = read_call(request)
        self.calls.append(call)
        said = self.script(call)
        if said is None:
            said = ordinary_answer(call.caller, self.impact)
        return said if isinstance(said, Answer) else completion(said, delay_s=self.delay_s)


def ordinary_answer(caller, impact):
    others = {
        "orchestrator": {"agents": ["signalscope", "sectorscan"]},
        "summary": {"en": "A scripted summary.", "zh": "脚本摘要。"},
    }
    return others.get(caller) or lane(impact)


def read_call(request):
    body = request.json()
    instructions, material = (message["content"] for message in body["messages"])
    role = re.match(r"You are (?:the )?(\w+)", instructions)
    item, evidence = (_tagged(tag, material) for tag in ("item", "evidence"))
    return Call(role[1].lower() if role else "summary", item, evidence, body, request)


def _tagged(tag, material):
    found = re.search(rf"<{tag}>\n(.*)\n</{tag}>", material)
    return json.loads(found[1]) if found else {}
