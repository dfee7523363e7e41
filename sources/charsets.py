"""Decoding XML whose label may be wrong, and whose text may be cut inside a character."""

import codecs
import re
from contextlib import suppress

from newsd.core.code_pages import east_asian_encoding
from newsd.core.files import decode_leniently, wide_encoding

_DECLARED = re.compile(rb"""<\?xml[^<>]*encoding\s*=\s*["']([\w.-]+)""")
_WEB_ALIASES = {"windows-31j": "cp932", "windows-874": "cp874", "windows-949": "cp949"}
# Publishers name the standard and send Windows' superset of it, so browsers read that:
# https://encoding.spec.whatwg.org/#names-and-labels
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso2022_jp": "iso2022_jp_ext",
}
# Windows-1252 and Latin-1 are left out, being the fallback. So are codecs such as punycode.
_LEGACY = re.compile(r"(?!cp1252$|iso8859-1$)(?:cp|iso|gb|big5|shift|euc|johab|koi8|mac|tis)")
_JIS_ESCAPE = re.compile(rb"\x1b\$[@B]")
_CUT_UTF8 = re.compile(
    rb"([\xe3-\xef][\x80-\xbf]{2}[ -;=-~]*+)"  # Chinese, Japanese or Korean, in the same element
    rb"(?:[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})(?![\x80-\xbf])"
    rb"|([\xce-\xdb][\x80-\xbf] ?)[\xce-\xdb](?![\x80-\xbf])"  # Greek to Arabic
)
# Text in another encoding often holds sequences that are valid as UTF-8 by chance.
_UTF8_READ_PER_FAULT = 4
_MOST_FAULTS_MENDED = 50_000
_MEND = "newsd.vendor_character"


def decode_xml(body: bytes, charset: str | None) -> str:
    """As UTF-8 if the bytes fit that, else by the best label or code page, else as Windows-1252."""
    if wide_encoding(body):
        return decode_leniently(body)
    declared = _DECLARED.search(body[:300])
    labelled = list(filter(None, map(_codec, (charset, declared and declared[1].decode()))))
    is_jis = "iso2022_jp_ext" in labelled and _JIS_ESCAPE.search(body)  # valid as UTF-8 too
    if not is_jis and _fits(as_utf8 := body.decode(errors="replace"), _UTF8_READ_PER_FAULT):
        return decode_leniently(_CUT_UTF8.sub(rb"\1\2", body) if "\ufffd" in as_utf8 else body)
    codecs_to_try = labelled or filter(None, [east_asian_encoding(body)])
    texts = (_decode_legacy(body, codec) for codec in codecs_to_try)
    best = min(texts, key=lambda text: text.count("\ufffd"), default=None)
    return best.replace("\ufffd", "") if best and _fits(best, 1) else decode_leniently(body)


def _decode_legacy(body: bytes, codec: str) -> str:
    # Half a character would take the "]" that ends its CDATA section as its other half.
    guarded = body.replace(b"]]>", b"\0]]>")
    text = guarded.decode(codec, "replace")
    if 0 < text.count("\ufffd") <= _MOST_FAULTS_MENDED:
        text = guarded.decode(codec, _MEND)
    return text.replace("\0]]>", "]]>")


def _codec(label: str | None) -> str | None:
    label = (label or "").lower().removeprefix("x-")
    try:
        name = codecs.lookup(_WEB_ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(name, name) if _LEGACY.match(name) else None


def _fits(text: str, read_per_fault: int) -> bool:
    """Whether the characters that could not be decoded are few among those beyond ASCII."""
    if not (faults := text.count("\ufffd")):
        return True
    read = len(text) - len(text.encode("ascii", "ignore")) - faults
    return read >= read_per_fault * faults


def _vendor_character(error: UnicodeError) -> tuple[str, int]:
    """Read a character that the codec lacks from its vendor's table, if it is there."""
    assert isinstance(error, UnicodeDecodeError)
    pair, after = error.object[error.start : error.start + 2], error.start + 2
    with suppress(ValueError):
        if error.encoding == "gb18030" and pair[0] == 0x80:
            return "€", error.start + 1
        if error.encoding == "cp950":
            return pair.decode("big5hkscs"), after
        if error.encoding == "iso2022_jp_ext" or (error.encoding == "euc_jp" and min(pair) > 0xA0):
            return _as_shift_jis(pair).decode("cp932"), after
    return "\ufffd", error.end


def _as_shift_jis(pair: bytes) -> bytes:
    """The same cell of the JIS table, since Python has NEC's and IBM's rows only in cp932."""
    row, cell = ((byte & 0x7F) - 0x21 for byte in pair)
    lead, trail = divmod(row * 94 + cell, 188)
    return bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])


codecs.register_error(_MEND, _vendor_character)
