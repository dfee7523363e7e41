"""JSON and XML documents other than feeds."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from newsd.core.errors import FormatError
from newsd.core.files import decode_leniently
from newsd.sources.feed import describe_body
from newsd.sources.xml_repair import repair_xml


def looks_like_json(body: bytes) -> bool:
    return decode_leniently(body[:200]).lstrip().startswith(("{", "["))


def parse_json(body: bytes) -> Any:
    text = decode_leniently(body)
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise FormatError(f"not JSON: {describe_body(text)}") from None


def parse_xml(body: bytes, root: str) -> ElementTree.Element:
    """The document, if its root element has this name in any namespace."""
    text = repair_xml(body)
    try:
        tree = ElementTree.fromstring(text)
    except ElementTree.ParseError:
        tree = None
    if tree is None or tree.tag.rpartition("}")[2] != root:
        raise FormatError(f"not a <{root}> document: {describe_body(text)}")
    return tree


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Turn the errors that a document of the wrong shape causes into a `FormatError`."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, OSError):
        raise FormatError(f"the answer is not {shape}") from None
