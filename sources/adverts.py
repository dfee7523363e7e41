"""Law firms' adverts for plaintiffs, which follow every fall in a share price by the dozen."""

import re
from dataclasses import replace

from newsd.core.entry import Entry

LAW_FIRM_ADVERT = "a law firm's advert for plaintiffs"
_OPENING_CHARS = 700

_HOLDERS = r"(?:investors?|shareholders?|stockholders?|purchasers)"
# A suit or a settlement can be news. Only an advert asks the reader to come forward.
_PITCH = re.compile(
    rf"""lead\ plaintiff\ (?:deadline|motion|filing)
    | (?:opportunity|chance)\ to\ lead\b.{{0,120}}\b(?:suit|lawsuit|action)
    | {_HOLDERS}\ (?:who\ (?:have\ )?(?:lost|suffered)|with\ (?:\w+\ )?losses)
      .{{0,120}}\b(?:contact|lead|join|encouraged|urged|invited|deadline)
    | if\ you\ (?:have\ )?(?:suffered|lost|incurred)\b.{{0,160}}\b(?:contact|click|call|join)
    | secure\ counsel | discuss\ (?:your|their)\ (?:legal\ )?rights
    | encourages\b.{{0,140}}\bto\ (?:inquire\ about|contact\ the\ firm)
    | class\ action\ (?:alert|reminder|deadline)
    | reminds\b.{{0,100}}\b{_HOLDERS}\b.{{0,100}}\b(?:class\ action|lawsuit)""",
    re.IGNORECASE | re.VERBOSE,
)
_LAW_FIRM = re.compile(
    r"\b(?:LLP|PLLC|L\.L\.P|P\.C\.|P\.A\.|(?i:law (?:firm|offices?|group)|attorneys at law"
    r"|(?:investor|trial) (?:counsel|attorneys)|class action firm"
    r"|(?:share|stock)holder rights firm))"
)
_FIRM_ANNOUNCES = re.compile(
    rf"{_LAW_FIRM.pattern}.{{0,30}}\b(?i:investigat(?:es|ing)"
    r"|(?:announces|files|continues|commences|launches)\b.{0,50}(?:investigat|class action))"
)
_BANNER = re.compile(
    rf"\b(?:{_HOLDERS}|deadline|fraud|investigation|lawsuit|equity)"
    r" (?:action )?(?:alert|notice|reminder|deadline)"
    r"(?: by [\w ]{1,60})?\s*[:|–—-]",
    re.IGNORECASE,
)
_LEGAL_MATTER = re.compile(
    r"investigat(?!ional|or)|class action|lawsuit|securities fraud|fiduciary|\bis fair\b",
    re.IGNORECASE,
)
_FOR_HOLDERS = re.compile(
    rf"\b(?:on behalf of|encourages?|urges?|reminds?|notifies|alerts|invites?|fair to)\b"
    rf".{{0,100}}\b{_HOLDERS}\b|\b{_HOLDERS}\b.{{0,60}}\b(?:encouraged|urged|to contact)\b"
    r"|\binvestigat\w+ (?:\w+ )?(?:claims|whether)",
    re.IGNORECASE,
)
# A company that reports its own inquiry names its lawyers or auditors, who are an LLP too.
_COMPANY_SPEAKING = re.compile(
    r"(?:audit|special|independent) committee|(?:internal|independent) (?:investigation|review)"
    r"|\b(?:retain|engag|hir|appoint|dismiss)(?:s|es|ed)\b|\bresign|\bauditor|\bsettle",
    re.IGNORECASE,
)


def is_law_firm_advert(title: str, summary: str = "") -> bool:
    opening = f"{title} {summary[:_OPENING_CHARS]}"
    if _PITCH.search(title):
        return True
    if not _LEGAL_MATTER.search(opening):
        return False
    if _COMPANY_SPEAKING.search(title):
        return False
    if _BANNER.search(title) or _PITCH.search(opening):
        return True
    if _COMPANY_SPEAKING.search(opening) or not _LAW_FIRM.search(opening):
        return False
    return bool(_FIRM_ANNOUNCES.search(title) or _FOR_HOLDERS.search(opening))


def marked_if_advert(entry: Entry) -> Entry:
    is_advert = is_law_firm_advert(entry.title, entry.summary)
    return replace(entry, ignored=LAW_FIRM_ADVERT) if is_advert else entry
