"""Whether a link or a headline, as someone pasted it, is that of a stored article."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(
    r"utm_.*|at_.*|mc_.*|ns_.*|guce_.*|\.tsrc|fbclid|gclid|mod|ref|src|source|cmpid|ncid|feedref"
    r"|guccounter|siteid|yptr|__source|oc|sessionid",
    re.IGNORECASE,
)
_HOST = r"(?:(?:[\w-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3})(?::\d+)?"
# A bare name, like Amazon.com or BRK.B, is a company and not a link.
_LINK_WITHOUT_SCHEME = re.compile(rf"(?://)?(?:www\.{_HOST}|{_HOST}[/?]\S*)", re.IGNORECASE)
_SLUG_OR_ID = re.compile(r"\d{5}|\w-\w+-\w")
_OUTLET_SUFFIX = re.compile(
    r"(?:(?:\s[-–—·•]{1,2}\s|\s?[|｜]\s?|(?<=[\u3400-\u9fff])[-_—](?=[\u3400-\u9fff])|\sBy\s)"
    r"[^\s|｜]+(?:\s[^\s|｜]+){0,4}|\s[(\[][^()\[\]]{1,40}[)\]])$"
)
_MOST_SUFFIXES = 2
_SUFFIX_CHARS = 60
_LEAST_WORDS = 3
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")


def canonical_link(url: str | None) -> str | None:
    """Without its scheme, `www.`, trailing slash and tracking. Stored ids are made from it."""
    if not url:
        return None
    parts = urlsplit(url)
    query = sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0]))
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{urlencode(query)}"


def as_link(text: str) -> str | None:
    """The text as a full address, if it is a link with or without its scheme."""
    text = text.strip("<>\"' ")
    if _LINK_WITHOUT_SCHEME.fullmatch(text):
        text = f"https://{text.removeprefix('//')}"
    try:
        return text if urlsplit(text).scheme in ("http", "https") else None
    except ValueError:
        return None


def is_same_page(one: str, other: str) -> bool:
    """No list of tracking parameters is complete, so a path that names its article is enough."""
    (page, _, query), (other_page, _, other_query) = (
        (canonical_link(url) or "").partition("?") for url in (one, other)
    )
    if unquote(page).removeprefix("m.") != unquote(other_page).removeprefix("m."):
        return False
    ours, theirs = dict(parse_qsl(query)), dict(parse_qsl(other_query))
    agree = all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())
    return ours == theirs or (agree and bool(_SLUG_OR_ID.search(page.partition("/")[2])))


def headline_forms(title: str) -> list[tuple[str, ...]]:
    """Its words; and the same without each suffix that may be an outlet's, like " - Reuters"."""
    forms = [words_of(title)]
    for _ in range(_MOST_SUFFIXES):
        starts = range(len(title) - 1, max(len(title) - _SUFFIX_CHARS, 0), -1)
        title = title[
            : next((at for at in starts if _OUTLET_SUFFIX.match(title, at)), None)
        ].rstrip()
        if len(words := words_of(title)) >= _LEAST_WORDS:
            forms.append(words)
    return forms


def words_of(text: str) -> tuple[str, ...]:
    """In lower case. Each Chinese character counts as one."""
    return tuple(_WORD.findall(text.lower()))
