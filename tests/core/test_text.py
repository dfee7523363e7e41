from hypothesis import given
from hypothesis import strategies as st

from newsd.core.text import one_line, shorten


def test_one_line_disarms_terminal_controls_and_keeps_accents():
    assert one_line(" S\u00e3o\x1b[2J\u00a0 Paulo\n\u202e\u201cup\u201d ") == "São[2J Paulo “up”"


@given(st.text(st.characters()))
def test_one_line_is_storable_and_settled(text):
    line = one_line(text)
    assert line.encode().decode() == line == one_line(line)


@given(st.text(), st.integers(1, 60))
def test_shorten_fits_and_keeps_the_beginning(text, limit):
    short = shorten(text, limit)
    assert len(short) <= limit
    assert text.startswith(short.removesuffix("…"))
