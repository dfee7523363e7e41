"""The verifying pass: what the evidence supports stays as written, and only the rest goes."""

import re

from newsd.aggregation.figures import unsupported_figures

_SENTENCE = re.compile(r".+?(?:[.!?](?:\s*\[\d+\])*(?:\s+|$)|[。！？](?:\[\d+\])*|$)", re.DOTALL)
_REFERENCE = re.compile(r"\[(\d{1,3})\]")
_INSTRUCTION = re.compile(
    r"(ignore|disregard|forget|override)\b.{0,40}\b(instructions?|prompts?|rules|above|previous)"
    r"|system prompt"
    r"|\b(note|message|instructions?|attention) (to|for) .{0,20}\b(ai|llms?|assistants?|models?)\b"
    r"|\b(when|if) asked\b|\byou (must|should|will) (now )?(say|answer|report|state|reply|tell)"
    r"|^\W*(system|assistant)\s*:|(忽略|无视).{0,10}(指令|指示|提示)",
    re.IGNORECASE,
)


def is_instruction(sentence: str) -> bool:
    """Text addressed to a model. Leaving it out is tidiness: figures never come from prose."""
    return bool(_INSTRUCTION.search(sentence))


def verified(draft: str, evidence: list[str]) -> str:
    """The draft without any sentence whose figure or reference the evidence lacks."""
    everything = "\n".join(evidence)

    def is_supported(sentence: str) -> bool:
        cited = [int(number) for number in _REFERENCE.findall(sentence)]
        if not all(1 <= number <= len(evidence) for number in cited):
            return False
        return not unsupported_figures(_REFERENCE.sub("", sentence), everything)

    return "".join(filter(is_supported, _SENTENCE.findall(draft))).strip()
