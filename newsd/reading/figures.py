"""The figures that a report states, each named for what it measures.

A wrong name is far worse than none, so wording that is not recognised gives no figure.
The names are listed in docs/commands.md.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from newsd.core.reading import EventKind, Figure
from newsd.reading.amounts import Amount, amounts_in, respell_amounts
from newsd.reading.earnings import earnings_in
from newsd.reading.periods import period_in
from newsd.text.figures import COUNT, PERCENT
from newsd.text.normalize import normalize
from newsd.text.sentences import split_sentences

_MAX_CHARS = 12_000
_CONTEXT_CHARS = 100
_MONEY = "money"
_RESULTS = (EventKind.RESULTS, EventKind.GUIDANCE)
_LAW = (EventKind.LEGAL, EventKind.REGULATORY)
_PAYOUTS = (EventKind.CAPITAL, *_RESULTS)
_HOLDINGS = (EventKind.ACTIVIST, EventKind.DEAL, EventKind.CAPITAL, EventKind.INSIDER)
# A number that is not just a period or a year.
_HAS_AMOUNT = re.compile(r"[$€£¥%]|(?<![\dQq])(?!20\d\d\b)\d")


class _Rule(NamedTuple):
    name: str
    kinds: Sequence[EventKind]
    unit: str
    cue: re.Pattern[str]
    """Somewhere in the sentence."""
    wording: re.Pattern[str]
    """Around the amount, which is written `#`."""
    unless: re.Pattern[str]
    """Around the amount too."""
    least: float
    most: float


def _rule(
    name: str,
    kinds: Sequence[EventKind],
    unit: str,
    cue: str,
    wording: str,
    unless: str = "(?!)",
    least: float = 0,
    most: float = 1e13,
) -> _Rule:
    return _Rule(
        name, kinds, unit, re.compile(cue), re.compile(wording), re.compile(unless), least, most
    )


_ABOUT = (
    r"(?:(?:about|approximately|around|roughly|nearly|almost|some|over|more than|up to|at least"
    r"|another|an additional|additional|a further|a record|record|an?|new) |~){0,3}"
)
_A_SHARE = r"[ -]?(?:per|a|/)[ -]?(?:common )?(?:share|shr|sh)\b"
_BUY = r"(?:buy(?:s|ing)?|acquir(?:e[sd]?|ing)|sell(?:s|ing)?|sold|purchases?|takes?|offloads?)"
_DEAL = r"(?:deal|acquisition|takeover|buyout|merger|bid|offer|purchase|transaction|sale|buy)"
_BUYBACK = r"(?:buy-?backs?|repurchases?)"
_WORKERS = r"(?:jobs|job cuts|layoffs|employees|workers|positions|roles|staff(?:ers)?|people)"
_CUT = (
    r"\b(?:cut(?:s|ting)?|slash(?:es|ing)?|eliminat(?:es?|ing)|ax(?:e|es|ing)?|shed(?:s|ding)?"
    r"|lay(?:s|ing)?[ -]?off|laid off|trim(?:s|ming)?|reduc(?:es?|ing))"
)
_UP = (
    r"up|higher|r[io]ses?|(?:jump|climb|soar|gain|(?:sky)?rocket|leap)(?:s|ed)?|surge[sd]?"
    r"|rall(?:y|ies|ied)|pops?|spikes?|advances?|adds?"
)
_DOWN = (
    r"down|lower|f[ae]lls?|(?:drop|slip|dip)(?:s|ped)?|s[ia]nks?|slid(?:es?)?|(?:tumble|plunge"
    r"|decline|dive)[sd]?|(?:plummet|slump|crash|tank|crater)(?:s|ed)?|loses?|sheds?"
)
_MOVES_ANOTHER = r"(?:sends?|lifts?|boosts?|drags?|hits?|sinks?|pushes|drives?|and|as)"
# The shares must be the first-named company's: "Acme stock", or a bare "; shares".
_SHARES = (
    rf"(?:^(?:why (?:is |are )?)?(?:(?!{_MOVES_ANOTHER} )[^\s,;:]+ ){{0,4}}?"
    r"|(?:[,;:]| as| and| but| -) (?:its |the )?)"
    r"(?:shares|stock)(?: (?:are|is|were|was|trading|just)){0,2}"
)
_MOVE_ENDS = (
    r"(?! (?:this year|ytd|year|so far|since|from|over the|in (?:20|a |the (?:last|past))))"
)

_RULES = (
    _rule(
        "price_per_share",
        (EventKind.DEAL,),
        _MONEY,
        r"sh",
        rf"(?:\b(?:for|at|of|to|offers?|bids?|receive) {_ABOUT}#(?: in cash)?{_A_SHARE}"
        rf"|#{_A_SHARE} (?:[\w-]+ )?{_DEAL})"
        r"|right to receive # in cash",
        unless=r"(?:par value|(?:closing|exercise|average|trading) price|dividend|from)[^#]{0,30}#"
        r"|\b(?:sees|could|potential)\b[^#]{0,25}#"
        r"|#[^,;]{0,25}(?:par value|dividend|earnings|accreti)",
        most=1e4,
    ),
    _rule(
        "deal_value",
        (EventKind.DEAL,),
        _MONEY,
        r"",
        rf"\b(?:{_BUY}|{_DEAL})\b[^;#]* for {_ABOUT}#(?! (?:loan|in debt|profit|loss|gain))"
        rf"|#\+? (?:(?!(?:to|for|in|on|of|after|as|from|with) )[\w&'.-]+,? ){{0,3}}{_DEAL}\b"
        r"(?! (?:fee|break|terminat|financ|loan))"
        rf"|\b{_DEAL},? (?:is )?(?:valued at|worth) {_ABOUT}#"
        rf"|\b(?:(?:enterprise|transaction) value|purchase price) of {_ABOUT}#",
        least=1e6,
    ),
    _rule(
        "fine",
        _LAW,
        _MONEY,
        r"fine|penalt|罚",
        rf"\bfine[sd] (?:[^\s,;]+ ){{0,4}}{_ABOUT}#"
        r"|# (?:(?!to |for )[\w.-]+ ){0,2}(?:fines?|penalty)\b"
        rf"|\b(?:fine|penalty) of {_ABOUT}#|罚款?#",
        least=1e3,
    ),
    _rule(
        "settlement",
        _LAW,
        _MONEY,
        r"settl|resolve",
        r"# (?:(?!to |for |after )[\w.-]+ ){0,3}settlement\b"
        rf"|\bpays? (?:[^\s,;]+ ){{0,3}}{_ABOUT}# (?:[^\s,;]+ ){{0,3}}to (?:settle|resolve)"
        rf"|\bsettle[sd]?\b[^;#]* for {_ABOUT}#|\bsettlement (?:of|worth) {_ABOUT}#",
        least=1e3,
    ),
    _rule(
        "buyback",
        _PAYOUTS,
        _MONEY,
        r"buy[ -]?back|repurchase|回购",
        rf"# (?:(?:in|of|new|accelerated|common|share|stock) ){{0,3}}{_BUYBACK}"
        rf"|\bto (?:buy back|repurchase) (?:(?:shares|stock) worth )?{_ABOUT}#"
        rf"|{_BUYBACK}(?: (?:program|plan|authorization)){{0,2}} (?:of|worth) {_ABOUT}#|回购#",
        unless=r"\b(?:return(?:ed|ing)|repurchased|remain(?:s|ed|ing)|complete[sd]|under|executed)\b",
        least=1e6,
    ),
    _rule(
        "share_sale",
        (EventKind.CAPITAL,),
        _MONEY,
        r"offering|placement|placing|shares?\b|stock|equity|rights|配售|增发|定增",
        r"# (?:(?:proposed|underwritten|public|registered|direct|common|secondary|follow-on|private"
        r"|at-the-market|atm|stock|shares?|equity) ){0,4}(?:offering|placement|placing)\b"
        r"|# (?:(?:share|stock|equity) (?:sale|raise|issue)|rights (?:issue|offering))"
        rf"|\b(?:sells?|selling|offers?|offering of|issues?) {_ABOUT}# (?:worth )?(?:of|in) "
        r"(?:new |its )?(?:common )?(?:stock|shares|equity)"
        r"|\brais(?:es?|ing) [^#]{0,15}# (?:in|through|via|with|by|from) (?:[\w-]+ ){0,2}"
        rf"(?:shares?|stock|equity|rights)\b|\b(?:stock|share|equity|public) offering of {_ABOUT}#"
        r"|(?:配售|增发|定增)[^#]{0,12}#",
        unless=r"\b(?:notes?|bonds?|debt|debentures|preferred|ipo|initial|unit|subsidiary)\b",
        least=1e6,
    ),
    _rule(
        "dividend",
        _PAYOUTS,
        _MONEY,
        r"dividend",
        rf"\b(?:declar(?:es|ed|ing)|announces|sets) (?:an? )?#(?:{_A_SHARE})? "
        r"(?:quarterly |cash ){0,2}dividend"
        r"|\bdividend (?:of|(?:\w+ )?(?:by )?(?:[\d.]+% )?to) #",
        most=100,
    ),
    _rule(
        "jobs_cut",
        tuple(EventKind),
        COUNT,
        r"job|lay|laid|employees|work|positions|roles|staff|裁员",
        rf"{_CUT} {_ABOUT}# (?:[\w.-]+ ){{0,2}}{_WORKERS}\b|# (?:job cuts|layoffs)|裁员约?#",
        least=10,
        most=1e6,
    ),
    _rule(
        "jobs_cut",
        tuple(EventKind),
        PERCENT,
        r"job|employees|work|staff|headcount|裁员",
        rf"{_CUT} {_ABOUT}# of (?:its |their )?(?:global |total )?(?:work ?force|{_WORKERS})\b"
        rf"|{_CUT} (?:its )?(?:global )?(?:work ?force|headcount|staff) by {_ABOUT}#|裁员约?#",
        most=100,
    ),
    _rule(
        "units_recalled",
        tuple(EventKind),
        COUNT,
        r"recall|召回",
        rf"\brecall(?:s|ing|ed)? (?:of )?{_ABOUT}#(?: (?!lots?\b|model)|$)|召回[约超]?#",
        least=100,
    ),
    _rule(
        "stake",
        _HOLDINGS,
        PERCENT,
        r"stake",
        r"(?<!up )(?<!down )# (?:(?:ownership|equity|passive|minority|majority|activist) )?stake\b"
        rf"|\bstake (?:of|(?:in (?:[^\s,;]+ ){{1,4}})?to) {_ABOUT}#",
        most=100,
    ),
)
_ANALYSTS_GUESS = re.compile(r"\banalysts? (?:says?|sees?)\b")
_MOVE = re.compile(
    rf"{_SHARES} (?:(?P<up>{_UP})|{_DOWN})(?: (?:higher|lower|by|as much as))? "
    rf"{_ABOUT}#{_MOVE_ENDS}"
    rf"|(?:股价|盘[前后中])一?度?(?:(?P<chinese_up>[大上暴]?涨)|[大下暴]?跌)[超逾近约]?#"
)
_SIGNED_MOVE = re.compile(r"(?:[a-z][^\s,;:]* ){1,3}\+?#(?= (?:after|on|as|post|pre)|,|$)")
_NOT_SHARES = re.compile(
    r"\b(?:sales|revenue|eps|profit|traffic|comps|margin|volume|orders|q[1-4]|oil|crude|gold"
    r"|bitcoin|dow|nasdaq|s&p|futures)\b"
)


def figures_in(text: str, kind: EventKind) -> tuple[Figure, ...]:
    """The named figures in a headline or a release about an event of this kind.

    There is one for each name and period: the first, as a release goes from the whole to its parts.
    """
    if not _HAS_AMOUNT.search(text, 0, _MAX_CHARS):
        return ()
    text = respell_amounts(normalize(text[:_MAX_CHARS]))
    sentences = [(each, amounts_in(each)) for each in map(str.lower, split_sentences(text))]
    found = [list(_event_figures(*each, kind)) for each in sentences if each[1]]
    # Further down a release, shares that "fell 2%" are those outstanding. In a deal they could
    # be either side's.
    if kind is not EventKind.DEAL:
        found += [list(_share_moves(*each)) for each in sentences[:1]]
    if kind in _RESULTS:
        earnings = earnings_in(sentences, is_guidance=kind is EventKind.GUIDANCE)
        period = period_in(text)
        found = [*(_with_period(each, period) for each in earnings), *found]
    figures: dict[tuple[str, str | None], Figure] = {}
    for in_sentence in found:
        for figure in _unambiguous(in_sentence):
            figures.setdefault((figure.name, figure.period), figure)
    return tuple(figures.values())


def _with_period(figures: list[Figure], period: str | None) -> list[Figure]:
    """Give the report's period to each result that names none."""
    return [
        each if each.period or each.is_forecast else each.model_copy(update={"period": period})
        for each in figures
    ]


def _unambiguous(figures: list[Figure]) -> list[Figure]:
    """Without any name that one sentence gives two values, as when it covers two companies."""
    values: dict[tuple[str, str | None], set[tuple[float, str]]] = {}
    for figure in figures:
        values.setdefault((figure.name, figure.period), set()).add((figure.value, figure.unit))
    return [each for each in figures if _is_one_value(values[each.name, each.period])]


def _is_one_value(values: set[tuple[float, str]]) -> bool:
    """One for each unit, as a sum may be given in two currencies."""
    return len(values) == len({unit for _, unit in values})


def _event_figures(sentence: str, amounts: Sequence[Amount], kind: EventKind) -> Iterator[Figure]:
    rules = [rule for rule in _RULES if kind in rule.kinds and rule.cue.search(sentence)]
    for amount in amounts:
        unit = _MONEY if amount.is_money else amount.unit
        fitting = [r for r in rules if r.unit == unit and r.least <= amount.value <= r.most]
        if fitting and not (_is_year(sentence, amount) or _ANALYSTS_GUESS.search(sentence)):
            context = _context(sentence, amount)
            names = (
                r.name
                for r in fitting
                if r.wording.search(context) and not r.unless.search(context)
            )
            yield from map(amount.named, islice(names, 1))


def _context(sentence: str, amount: Amount) -> str:
    """The words around the amount, which is written `#`."""
    start = max(amount.start - _CONTEXT_CHARS, 0)
    before, after = (
        sentence[start : amount.start],
        sentence[amount.end : amount.end + _CONTEXT_CHARS],
    )
    return f"{before.replace('#', '')}#{after.replace('#', '')}"


def _is_year(sentence: str, amount: Amount) -> bool:
    """A bare 2000 is more often a count, of jobs for example."""
    looks_like_one = re.match(r"(?:19|20)\d\d\b", sentence[amount.start : amount.end])
    return bool(looks_like_one) and amount.unit == COUNT and amount.value != 2000


def _share_moves(sentence: str, amounts: Sequence[Amount]) -> Iterator[Figure]:
    for amount in amounts:
        if amount.unit != PERCENT or amount.high is not None or amount.start > _CONTEXT_CHARS * 2:
            continue
        context = f"{sentence[: amount.start].replace('#', '')}#{sentence[amount.end :][:40]}"
        if found := _MOVE.search(context):
            size = abs(amount.value)
            is_up = found["up"] or found["chinese_up"]
            yield Figure(name="share_move", value=size if is_up else -size, unit=PERCENT)
        elif signed := _SIGNED_MOVE.match(context):
            has_sign = amount.value < 0 or "+#" in signed[0]
            if has_sign and not _NOT_SHARES.search(signed[0]):
                yield amount.named("share_move")
