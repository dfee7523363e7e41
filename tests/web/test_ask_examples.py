"""Every question that the Ask page offers gets an answer."""

import html
import json
import re
from urllib.request import urlopen

from tests.releases.write import FACTS
from tests.web.running import address_of


def offered(address):
    with urlopen(f"{address}/ask") as page:
        return [
            html.unescape(each) for each in re.findall("data-example>(.*?)<", page.read().decode())
        ]


def assert_answered(address, questions):
    for question in questions:
        with urlopen(f"{address}/api/v1/ask", json.dumps({"question": question}).encode()) as got:
            said = json.load(got)
        assert said["kind"] in ("figure", "text", "remembered"), (question, said["answer"])
        if "news" in question or "alert" in question or "新闻" in question:
            assert said["citations"], (question, said["answer"])


def test_in_the_demo(newsd):
    address = address_of(newsd.start("demo", "--serve"))
    questions = offered(address)
    for words in ("What did I miss", "Why did", "What if", "I own"):
        assert any(words in each for each in questions), words
    assert_answered(address, questions)


def test_with_filed_figures_and_no_news(newsd):
    file = newsd.folder / "facts.json"
    file.write_text(json.dumps({"cik": 7, "entityName": "Quillon Corp", "facts": FACTS}))
    newsd("facts", "import", file, "--ticker", "QUIL")
    newsd.configure(web={"port": 0}, prices={"enabled": False})
    address = address_of(newsd.start())
    assert "What was QUIL’s revenue in fiscal 2025?" in offered(address)
    assert_answered(address, offered(address))
