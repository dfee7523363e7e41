"""What a call costs."""

import re
from collections.abc import Mapping

from newsd.config.llm import Price
from newsd.core.reply import Reply

# US dollars per million tokens: input, cached input, output. The makers' list prices of late 2025,
# from memory; `[llm.prices]` overrides them.
_LIST_PRICES = {
    "gpt-4o": (2.50, 1.25, 10.00),
    "gpt-4o-mini": (0.15, 0.075, 0.60),
    "gpt-4.1": (2.00, 0.50, 8.00),
    "gpt-4.1-mini": (0.40, 0.10, 1.60),
    "gpt-4.1-nano": (0.10, 0.025, 0.40),
    "gpt-5": (1.25, 0.125, 10.00),
    "gpt-5-mini": (0.25, 0.025, 2.00),
    "gpt-5-nano": (0.05, 0.005, 0.40),
    "deepseek-chat": (0.28, 0.028, 0.42),
    "gemini-2.5-flash": (0.30, 0.075, 2.50),
    "gemini-2.5-flash-lite": (0.10, 0.025, 0.40),
    "llama-3.1-8b-instant": (0.05, 0.05, 0.08),
    "llama-3.3-70b-versatile": (0.59, 0.59, 0.79),
}
_ROUTE_OR_DATE = re.compile(r"^[\w-]+/|-\d{4}-\d\d-\d\d$")


def price_of(model: str, configured: Mapping[str, Price]) -> Price | None:
    if model in configured:
        return configured[model]
    listed = _LIST_PRICES.get(_ROUTE_OR_DATE.sub("", model))
    return Price(input=listed[0], cached_input=listed[1], output=listed[2]) if listed else None


def cost_usd(price: Price, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
    """The price of these tokens. Cached tokens are a part of the input, not an addition to it."""
    cached = min(cached_tokens, input_tokens)
    cached_price = price.input if price.cached_input is None else price.cached_input
    fresh = input_tokens - cached
    return (fresh * price.input + cached * cached_price + output_tokens * price.output) / 1e6


def cost_of(reply: Reply, price: Price | None) -> float | None:
    """A reply's cost: the server's figure if it gives one, as OpenRouter does, else by price."""
    if reply.cost_usd is not None:
        return reply.cost_usd
    if price is None or reply.input_tokens is None or reply.output_tokens is None:
        return None
    return cost_usd(price, reply.input_tokens, reply.output_tokens, reply.cached_tokens or 0)
