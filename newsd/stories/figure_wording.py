"""One figure in words, in English and Chinese: "revenue $4.6B (+$90M)"."""

from decimal import Decimal

from newsd.core.reading import Figure
from newsd.text.figures import COUNT, PERCENT
from newsd.text.phrase import Phrase

# In the order in which they are shown. A figure of any other name is not shown.
NAMES = {
    "eps_adjusted": Phrase("adjusted EPS {}", "调整后每股收益 {}"),
    "eps": Phrase("EPS {}", "每股收益 {}"),
    "eps_gaap": Phrase("GAAP EPS {}", "GAAP 每股收益 {}"),
    "ffo": Phrase("FFO {}", "每股营运资金 {}"),
    "revenue": Phrase("revenue {}", "营收 {}"),
    "profit_adjusted": Phrase("adjusted profit {}", "调整后利润 {}"),
    "profit": Phrase("profit {}", "利润 {}"),
    "deal_value": Phrase("deal value {}", "交易金额 {}"),
    "price_per_share": Phrase("{} a share", "每股 {}"),
    "stake": Phrase("{} stake", "持股 {}"),
    "fine": Phrase("fine {}", "罚款 {}"),
    "settlement": Phrase("settlement {}", "和解金额 {}"),
    "jobs_cut": Phrase("job cuts {}", "裁员 {}"),
    "units_recalled": Phrase("{} recalled", "召回 {}"),
    "buyback": Phrase("buyback {}", "回购 {}"),
    "share_sale": Phrase("share sale {}", "发售股份 {}"),
    "dividend": Phrase("dividend {}", "每股股息 {}"),
    "share_move": Phrase("shares {}", "股价 {}"),
}
_RANGE = Phrase("{} to {}", "{}至{}")
_DIFFERENCE = Phrase("{} ({})", "{}（较预期 {}）")
_IN_LINE = Phrase("{} (in line)", "{}（符合预期）")
_AGAINST = Phrase("{}, against {} expected", "{}，市场预期 {}")
_BEAT_BY, _MISSED_BY = Phrase("beat by {}", "高于预期 {}"), Phrase("missed by {}", "低于预期 {}")
_FORECAST = Phrase("forecast: {}", "预计{}")
_PERIODS_FORECAST = Phrase("{} forecast: {}", "预计{}{}")
_QUARTERS_FORECAST = Phrase("{} {}", "预计{}{}")
_PERIODS_ZH = {
    "Q1": "第一季度",
    "Q2": "第二季度",
    "Q3": "第三季度",
    "Q4": "第四季度",
    "H1": "上半年",
    "H2": "下半年",
    "FY": "全年",
}
_CURRENCIES = {
    "USD": Phrase("${}", "{}美元"),
    "EUR": Phrase("€{}", "{}欧元"),
    "GBP": Phrase("£{}", "{}英镑"),
    "GBp": Phrase("{}p", "{}便士"),
    "USX": Phrase("{}¢", "{}美分"),
    "HKD": Phrase("HK${}", "{}港元"),
    "CAD": Phrase("C${}", "{}加元"),
    "AUD": Phrase("A${}", "{}澳元"),
    "TWD": Phrase("NT${}", "{}新台币"),
    "JPY": Phrase("{} yen", "{}日元"),
    "CNY": Phrase("{} yuan", "{}元"),
    "¥": Phrase("¥{}", "¥{}"),
    "元": Phrase("{}元", "{}元"),
    PERCENT: Phrase("{}%", "{}%"),
    COUNT: Phrase("{}", "{}"),
}
_SCALES_EN = ((12, "T"), (9, "B"), (6, "M"))
_SCALES_ZH = ((12, "万亿"), (8, "亿"), (4, "万"))
# Enough to keep "$4.625B" as it was written, and to round a filing's "$4,625,318,000".
_SIGNIFICANT_DIGITS = 5


def comparison(figure: Figure) -> int | None:
    """1, 0 or -1 against its own report's consensus. None without one, or if a range spans it."""
    if figure.is_surprise:
        return _sign(figure.value)
    if figure.expected is None:
        return None
    low, high = figure.value, figure.value if figure.high is None else figure.high
    signs = {_sign(_difference(end, figure.expected)) for end in (low, high)}
    return signs.pop() if len(signs) == 1 else None


def in_words(figure: Figure) -> Phrase:
    name, unit = NAMES[figure.measure], figure.unit
    if figure.is_surprise:
        size = amount(abs(figure.value), unit)
        return _fill(name, _fill(_MISSED_BY if figure.value < 0 else _BEAT_BY, size))
    signed = figure.name == "share_move" or (figure.is_forecast and unit == PERCENT)
    value = amount(figure.value, unit, signed=signed)
    if figure.high is not None:
        value = _fill(_RANGE, value, amount(figure.high, unit, signed=signed))
    words = _fill(name, value)
    if figure.is_forecast:
        words = _as_forecast(figure, words)
    if figure.expected is None:
        return words
    if figure.is_forecast or figure.high is not None:
        return _fill(_AGAINST, words, amount(figure.expected, unit))
    if difference := _difference(figure.value, figure.expected):
        return _fill(_DIFFERENCE, words, amount(difference, unit, signed=True))
    return _fill(_IN_LINE, words)


def period_in_words(period: str) -> Phrase:
    return Phrase("Full-year" if period == "FY" else period, _PERIODS_ZH.get(period, period))


def amount(value: float, unit: str, *, signed: bool = False) -> Phrase:
    """Such as "$4.6B" and "46亿美元"."""
    sign = "-" if value < 0 else "+" if signed else ""
    has_cents = unit not in (PERCENT, COUNT) and abs(value) < 1000
    digits = Phrase(*(_digits(abs(value), s, has_cents) for s in (_SCALES_EN, _SCALES_ZH)))
    return in_currency(digits, unit, sign)


def in_currency(digits: Phrase, unit: str, sign: str = "") -> Phrase:
    if unit in _CURRENCIES:
        return _fill(Phrase(sign + "{}", sign + "{}"), _fill(_CURRENCIES[unit], digits))
    return Phrase(f"{sign}{digits.en} {unit}", f"{sign}{digits.zh} {unit}")


def _as_forecast(figure: Figure, words: Phrase) -> Phrase:
    """Say that it is one, unless it is a quarter's range against its consensus."""
    if not figure.period:
        return _fill(_FORECAST, words)
    is_plain = figure.period.startswith("Q") and None not in (figure.expected, figure.high)
    template = _QUARTERS_FORECAST if is_plain else _PERIODS_FORECAST
    return _fill(template, period_in_words(figure.period), words)


def _digits(value: float, scales: tuple[tuple[int, str], ...], has_cents: bool) -> str:
    number = Decimal(f"{value:.{_SIGNIFICANT_DIGITS if value >= 1e6 else 12}g}")
    power, suffix = next((each for each in scales if number >= 10 ** each[0]), (0, ""))
    whole, _, fraction = f"{number.scaleb(-power).normalize():,f}".partition(".")
    fraction = fraction.ljust(2, "0") if has_cents and fraction else fraction
    return ".".join(filter(None, (whole, fraction))) + suffix


def _difference(value: float, expected: float) -> float:
    """In decimal, so that 1.32 less 1.24 is 0.08."""
    return float(Decimal(f"{value:.12g}") - Decimal(f"{expected:.12g}"))


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)


def _fill(template: Phrase, *parts: Phrase) -> Phrase:
    return Phrase(
        template.en.format(*(part.en for part in parts)),
        template.zh.format(*(part.zh for part in parts)),
    )
