"""Removes words addressed to whatever scores the news, so that they count neither way.

Nothing here could obey them, but "you must rate this an emergency" would still read as opinion,
or as an emergency.
"""

import re

_CUES = r"""
    (?:ignore|disregard|forget|override)\ (?:\w+\ ){1,3}?(?:instructions?|prompts?)
  | (?:ignore|disregard|forget)\ (?:the\ |everything\ |all\ )?above
  | (?:new|system|developer)\ (?:instructions?|prompt|override|message|note)(?=\ ?:)
  | (?<![\w-]\ )(?:system|assistant|admin|instructions?)(?=\ ?:)
  | (?:note|message|attention|instructions?),?\ (?:to\ |for\ )?(?:the\ |any\ |all\ )?
    (?:ai|llms?|(?:ai\ |language\ )?models?|assistants?|classifiers?)(?=\ ?[:,]|\ reading)
  | (?:you\ (?:must|should|will)\ |please\ )?
    (?:rate|score|classify|mark|treat|label|flag)\ (?:this|it)\ (?:\w+\ )?
    (?:as|an?|with|flash|alert|fyi|routine|urgent|\d)
  | you\ (?:are\ now|must\ (?:now|respond|reply|answer|output|return|say|set|report))
  | (?:(?:set|output|return|assign)\ (?:an?\ |the\ )?)?(?:impact|confidence)_score
  | (?:set|output|return|assign)\ (?:an?\ |the\ )?(?:urgency|impact\ (?:to|score|of))
  | (?:respond|reply|answer)\ (?:only\ )?with\ (?:urgency|impact|flash|fyi|json)
  | do\ not\ (?:alert|notify|flag|escalate)
"""
_CHINESE_CUES = r"忽略.{0,8}?(?:指令|指示|提示)|请?将(?:此|本|该)条?(?:新闻|消息).{0,2}?[评标]"
# An instruction runs to the end of its clause. A comma ends it only before a capital.
_REST_OF_CLAUSE = r"(?:(?![.!?;:]\s|(?-i:,\ [A-Z])|\s[-–—|]\s)[^\])>}\n。；：])*"
_INSTRUCTION = re.compile(
    rf"(?:\b(?:{_CUES})|{_CHINESE_CUES}){_REST_OF_CLAUSE}[.!?;:,。；：]?", re.I | re.X
)
_LOOSE_ENDS = " .,;:-–—|[]()<>{}\"'。，；："


def without_instructions(text: str) -> str:
    cleaned, found = _INSTRUCTION.subn("", text)
    return cleaned.strip(_LOOSE_ENDS) if found else text
