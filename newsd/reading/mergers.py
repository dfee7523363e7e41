"""Who buys whom, in the formal wording of an 8-K's item 1.01 or its press release's headline."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsd.reading.parties import name_words

_AGREEMENT = re.compile(
    r"\b(?:enter(?:ed|s)? into|executed|signed) (?:an?|the|that certain) (?:definitive )?"
    r"(?:(?P<merger>agreement and plan of (?:merger|reorganization)|merger agreement"
    r"|(?:business combination|arrangement|transaction) agreement)"
    r"|(?:stock|share|equity|asset|unit|(?:membership |equity )?interests?) purchase agreement"
    r"|purchase and sale agreement|agreement (?=to (?:acquire|sell|be acquired)))",
    re.I,
)
_NAME = r"[A-Z][\w&'.-]{0,30}(?: (?:[A-Z&\d][\w&'.-]{0,30}|of(?= [A-Z]))){0,6}"
_NAMES = re.compile(_NAME)
_ASIDE = re.compile(r" ?\([^()]{0,200}\)|, an? [A-Z][^,(]{0,120}")
_DEFINED = re.compile(r'"([^"]{1,40}?),?"')
_SHELL = re.compile(r"\b(?:merger ?sub\w*|sub|subsidiary|acquisition|purchaser|bidco)\b", re.I)
_SPONSOR = re.compile(
    rf"(?:affiliates? of|affiliated with|(?:managed|advised|controlled) by) ({_NAME})"
)
_MERGED_INTO = re.compile(rf"merged? with and into (?:the )?({_NAME})")
_TENDERED_FOR = re.compile(
    rf"tender offer.{{0,250}}?\b(?:shares|stock)\b.{{0,80}}? of (?:the )?({_NAME})"
)
_SUBSIDIARY_OF = re.compile(rf"subsidiary of (?:the )?({_NAME})")
_SELLS = re.compile(r"\b(?:agreed to|will|to) (?:sell|divest)\b")
_BUYS = re.compile(r"\b(?:agreed to|will|to) (?:acquire|purchase|buy)\b")
_SHARE_SALE = re.compile(r"\b(?:private placement|offering|issue and sell|investors?)\b", re.I)
_HEADLINE = re.compile(
    r"(?P<first>.{1,80}?)(?: (?:enters|signs|announces|agrees|reaches)\b.{0,50}?)? "
    r"to (?:(?P<passive>be acquired by)|acquire|buy) (?P<second>.{1,60}?)"
    r"(?: for | in | from | to |[,;(]|$)",
    re.I,
)

ACQUIRED, ACQUIRES, SELLS, MERGES = (
    "Agrees to be acquired",
    "Agrees to an acquisition",
    "Agrees to sell a business",
    "Signs a merger agreement",
)


class Deal(NamedTuple):
    event: str
    other_party: tuple[str, ...]
    """The lower-case words of its name."""


def deal_in(title: str, sentences: Sequence[str], filer: frozenset[str]) -> Deal | None:
    """The deal that normalised text announces. `filer` is the words of the company's name."""
    announced, filed = _in_headline(title, filer), _in_text(sentences, filer)
    if announced and filed and announced.event != ACQUIRED and filed.event != MERGES:
        return Deal(filed.event, announced.other_party)
    return announced or filed


def _in_headline(title: str, filer: frozenset[str]) -> Deal | None:
    found = _HEADLINE.match(title.partition(": ")[2] if ": " in title.split("(")[0] else title)
    if not found:
        return None
    first, second = name_words(found["first"]), name_words(found["second"])
    if first and first[0] in filer:
        return Deal(ACQUIRED if found["passive"] else ACQUIRES, second[:3])
    if second and filer.issuperset(second) and "'s" not in found["second"]:
        return Deal(ACQUIRES if found["passive"] else ACQUIRED, first[:3])
    return None


def _in_text(sentences: Sequence[str], filer: frozenset[str]) -> Deal | None:
    for at, sentence in enumerate(sentences):
        if (signed := _AGREEMENT.search(sentence)) and "previously" not in sentence:
            terms = " ".join(sentences[at : at + 4])[signed.end() :]
            # Whoever enters into the agreement is the filer, under the short names that it defines.
            aliases = {name.lower() for name in _DEFINED.findall(sentence[: signed.start()])}
            own = filer | (aliases or {"company"})
            event = _merger(terms, own) if signed["merger"] else _purchase(terms)
            return Deal(event, _other_party(terms, own)) if event else None
    return None


def _merger(terms: str, own: frozenset[str]) -> str:
    target = _MERGED_INTO.search(terms) or _TENDERED_FOR.search(terms)
    if not target or _SHELL.search(target[1]):
        return MERGES
    if not _is_own(target[1], own):
        is_absorbed = re.search(r"the Company will (?:be )?merged? with and into", terms)
        return ACQUIRED if is_absorbed and "company" in own else ACQUIRES
    # A filer that takes in another company survives, and is nobody's subsidiary.
    owners = _SUBSIDIARY_OF.findall(terms)
    is_bought = any(not _is_own(owner, own) for owner in owners) or "right to receive" in terms
    return ACQUIRED if is_bought and not any(_is_own(each, own) for each in owners) else MERGES


def _purchase(terms: str) -> str | None:
    """None for a sale of the filer's own shares, which is made under an agreement of this name."""
    if _SHARE_SALE.search(terms):
        return None
    if "be acquired" in terms[:20]:
        return ACQUIRED
    verb = min(
        filter(None, (_SELLS.search(terms), _BUYS.search(terms))), key=re.Match.start, default=None
    )
    if not verb:
        return None
    is_by_other = re.search(r"(?:Buyer|Purchaser)(?: has)? $", terms[: verb.start()])
    return (
        SELLS
        if verb.re is _SELLS or (is_by_other and "from the Company" in terms)
        else (None if is_by_other else ACQUIRES)
    )


def _other_party(terms: str, own: frozenset[str]) -> tuple[str, ...]:
    """The first party that is neither the filer nor a shell, or the fund behind it."""
    if sponsor := _SPONSOR.search(terms):
        return name_words(sponsor[1])[:3]
    names = (
        name for name in _NAMES.findall(_ASIDE.sub(",", terms[:1000])) if not _SHELL.search(name)
    )
    others = (name_words(name) for name in names if not _is_own(name, own))
    return next((words[:3] for words in others if words and "agreement" not in words), ())


def _is_own(name: str, own: frozenset[str]) -> bool:
    name = name.partition(". ")[0].lower().rstrip(".").removesuffix("'s")
    words = name_words(name)
    return name in own or (bool(words) and own.issuperset(words))
