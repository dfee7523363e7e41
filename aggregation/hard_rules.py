"""The few official facts that alert whatever the lanes say."""

from newsd.core.item import Facts

_GRAVE_8K_ITEMS = {
    "1.03": "bankruptcy or receivership",
    "1.05": "a material cybersecurity incident",
    "3.01": "a notice of delisting",
    "4.02": "earlier accounts cannot be relied on",
    "5.01": "a change of control",
}
# SEC renamed the form in December 2024. An amendment (/A) is not a new holder.
_NEW_13D = ("SCHEDULE 13D", "SC 13D")
# Nasdaq's reason codes. Volatility pauses, the great majority, are left to the lanes.
_NEWS_HALTS = ("T1", "T2", "T3", "T12")
_REGULATORY_HALTS = ("H4", "H9", "H10", "H11")


def hard_rule_for(facts: Facts) -> str | None:
    """The fact, in words, that guarantees an ALERT; None for nearly every item."""
    if facts.form and facts.form.startswith("8-K"):
        for number in facts.form_items:
            if number in _GRAVE_8K_ITEMS:
                return f"8-K item {number}: {_GRAVE_8K_ITEMS[number]}"
    if facts.form in _NEW_13D:
        return "a new Schedule 13D"
    if facts.halt_code in _NEWS_HALTS:
        return f"trading halted for news ({facts.halt_code})"
    if facts.halt_code in _REGULATORY_HALTS:
        return f"trading halted by a regulator ({facts.halt_code})"
    return None
