import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import InputError
from newsd.evaluation.labelled import examples_in, sample, shipped_examples
from newsd.evaluation.rows import read_rows

RECORDS = [
    {"title": "Nestlé warns, again", "ticker": "NSRGY", "label": "ALERT"},
    {"title": "Apple opens a shop", "ticker": "AAPL", "label": "FYI"},
]
CSV = 'title,ticker,label\n"Nestlé warns, again",NSRGY,ALERT\nApple opens a shop,AAPL,FYI\n'


def read_examples(data):
    return examples_in(read_rows(data))


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("utf-16"),
        f"My labels\n\n{CSV},,\n".encode("cp1252"),
        "Headline;Ticker;Should alert\nNestlé warns, again;nsrgy; Yes\n"
        "Apple opens a shop;AAPL;0".encode("utf-8-sig"),
        "\n".join(map(json.dumps, RECORDS)).encode(),
        f"```json\n// mine\n{json.dumps(RECORDS, indent=2)}\n```\n".encode(),
        json.dumps([{**each, "label": each["label"] == "ALERT"} for each in RECORDS]).encode(),
    ],
)
def test_files_are_read_however_they_were_saved(data):
    found = [
        (e.record.entry.title, e.record.entry.tickers, e.should_alert) for e in read_examples(data)
    ]
    assert found == [
        ("Nestlé warns, again", ("NSRGY",), True),
        ("Apple opens a shop", ("AAPL",), False),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("title,ticker\nApple falls,AAPL", "columns headed title and label"),
        ("title,label\n", "no labelled records"),
        ("title,label\nApple falls,yes\nApple rises,0.7", "line 3: the label is '0.7'"),
        ("title,label\nApple falls,", "line 2: there is no label"),
        ("title,label\nApple falls, again,yes", "line 2: more cells"),
        ('title,label\n"Apple falls,yes\nApple rises,no', "line 2: not valid CSV"),
        ('{"title": "Apple falls", "label": 1}\n\n{"label": 1}', "line 3: the record has no title"),
        ('{"title": "Apple falls", "label": 1}\n{"title": ', "line 2: not valid JSON"),
        pytest.param("[" * 100_000, "line 1: not valid JSON", id="endless nesting"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_line(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_examples(text.encode())


@given(st.sampled_from(["", "title,label\n", '{"label": 1, "title":']), st.text())
def test_any_text_gives_examples_or_a_clear_error(start, text):
    try:
        assert read_examples((start + text).encode())
    except InputError as error:
        assert str(error)


def test_a_sample_keeps_the_share_of_alerts():
    examples = shipped_examples()
    share = sum(each.should_alert for each in examples) / len(examples)
    taken = sample(examples, 30)
    assert len({each.record.entry.title for each in taken}) == 30
    assert sum(each.should_alert for each in taken) == pytest.approx(30 * share, abs=1)
