"""Drops the sentences of a model's prose that its evidence does not support."""

import re

from newsd.aggregation.figures import unsupported_figures

_SENTENCE = re.compile(r".+?(?:[.!?](?:\s*\[\d+\])*(?:\s+|$)|[。！？](?:\[\d+\])*|$)", re.DOTALL)
_REFERENCE = re.compile(r"\[(\d{1,3})\]")


def supported_sentences(draft: str, evidence: list[str]) -> str:
    """The draft without any sentence whose figure or reference the evidence lacks."""
    everything = "\n".join(evidence)

    def is_supported(sentence: str) -> bool:
        cited = [int(number) for number in _REFERENCE.findall(sentence)]
        if not all(1 <= number <= len(evidence) for number in cited):
            return False
        return not unsupported_figures(_REFERENCE.sub("", sentence), everything)

    return "".join(filter(is_supported, _SENTENCE.findall(draft))).strip()
