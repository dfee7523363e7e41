"""Every fenced block in the manual is run, loaded or compared with what newsd does."""

import json
import re
import shutil
import tomllib
from datetime import datetime

import pytest

from newsd.core.source_kinds import PLUGIN_GROUP
from newsd.evaluation.ask import questions
from newsd.evaluation.ask.companies import COMPANIES, annual_report, companyfacts
from newsd.evaluation.ask.questions import load_questions
from newsd.pipeline.context import load_context
from tests.fakes.channels import Telegram
from tests.fakes.edgar import MAP, Edgar
from tests.fakes.feeds import rss, story
from tests.fakes.model import ScriptedModel
from tests.fakes.quotes import QuoteServices
from tests.fakes.server import Server
from tests.harness import Installation
from tests.manual.pages import BLOCKS, PAGES, blocks_in
from tests.manual.shell import Shell

APPLE_CIK = 320193
# An invented company's filings, under Apple's number.
FACTS, REPORT = (
    write(COMPANIES["KSTL"]).replace(b"9900000", b"%d" % APPLE_CIK)
    for write in (companyfacts, annual_report)
)
HEADLINES = (
    "Nvidia withdraws its full-year forecast as orders collapse",
    "Apple opens an office in Lisbon",
    "EU fines Apple $2 billion in antitrust case",
    "Aldine lifts its Nvidia price target",
    "Micron reports Q4 earnings: EPS of $1.40 beats estimates",
)
POSITIONS = "Symbol,Quantity,Last Price\nNVDA,10,100\nAAPL,5,100\n"
FEEDS = '<opml><body><outline text="Desk" xmlUrl="https://desk.example/rss"/></body></opml>'


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """An installation that has run once, with the news and the files that the examples name."""
    server = Server()
    newsd = Installation(tmp_path_factory.mktemp("manual"), on_postgres=False)
    prices, edgar, phone = QuoteServices(server), Edgar(server), Telegram(server)
    phone.too_soon = lambda _: False
    for ticker in ("NVDA", "AAPL", "MSFT", "SPY"):
        prices.set(ticker, 99)
    facts = serve_filings(server)
    news = server.serve("/feed", rss(*map(story, HEADLINES)))
    newsd.configure(
        watchlist=["NVDA", "AAPL", "MU", "TSLA"],
        contact="Ada ada@example.com",
        sources=[
            {"name": "cnbc", "kind": "rss", "url": news, "requests_per_s": 500},
            {"name": "sec", "kind": "sec", "url": edgar.url, "requests_per_s": 500},
        ],
        destinations=[phone.settings(buttons=False)],
        prices=prices.settings(),
        facts=facts,
        web={"port": 0},
    )
    labelled, feed = (block.text for block in blocks_in("csv"))
    files = {
        "labelled.csv": labelled,
        "feed.csv": feed,
        "positions.csv": POSITIONS,
        "feeds.opml": FEEDS,
        "headlines.jsonl": json.dumps({"title": "Apple names a new finance chief"}),
        "companyfacts.json": FACTS.decode(),
        "copy.toml": newsd.config.read_text() + "lanes = { macromind = { weight = 2 } }\n",
    }
    for name, text in files.items():
        (newsd.folder / name).write_text(text, encoding="utf-8")
    newsd("watch", "import", newsd.folder / "positions.csv")
    vote_against_results(newsd)
    newsd.run_once()
    yield newsd.folder, ScriptedModel(server)
    server.close()


def serve_filings(server):
    """Returns the `[facts]` table."""
    recent = {
        "form": ["10-K"],
        "accessionNumber": ["0000320193-25-000001"],
        "filingDate": ["2025-11-11"],
        "primaryDocument": ["annual.htm"],
    }
    server.serve(MAP, {"0": {"cik_str": APPLE_CIK, "ticker": "AAPL", "title": "Apple Inc."}})
    return {
        "url": server.serve("/facts/*", FACTS) + "{cik}",
        "filings_url": server.serve("/filings/*", {"filings": {"recent": recent}}) + "{cik}",
        "archive_url": server.serve("/archive*", REPORT),
    }


def vote_against_results(newsd):
    """Vote against two sets of results, so that newsd proposes to mute the next."""
    for quarter, month in enumerate((1, 4), 1):
        title = f"Micron reports Q{quarter} earnings: EPS of $1.{quarter}0 beats estimates"
        record = {"title": title, "ticker": "MU", "published_at": f"2026-0{month}-20T21:00Z"}
        newsd("feedback", "noise", newsd.analyze(record)[0]["story_id"])


@pytest.mark.parametrize("block", blocks_in("sh"), ids=str)
def test_each_shell_example_runs(block, world, newsd_on_sqlite, monkeypatch):
    (folder, model), newsd = world, newsd_on_sqlite
    shutil.copytree(folder, newsd.folder, dirs_exist_ok=True)
    monkeypatch.chdir(newsd.folder)
    monkeypatch.setenv("HOME", str(newsd.folder))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-never-sent")
    # To save time. tests/research/test_ask.py has `newsd eval ask` put every question.
    monkeypatch.setattr(questions, "load_questions", lambda split: load_questions(split)[::20])
    if block.page == "models.md":
        llm = model.settings()
        for config in (newsd.config, newsd.folder / "copy.toml"):
            table = "".join(f'{key} = "{value}"\n' for key, value in llm.items())
            config.write_text(f"{config.read_text()}[llm]\n{table}")

    shell = Shell(newsd)
    for line in block.text.splitlines():
        shell.run(line)


@pytest.mark.parametrize("block", blocks_in("toml"), ids=str)
def test_each_config_example_loads(block, tmp_path, monkeypatch):
    if "project" in (tables := tomllib.loads(block.text)):
        check_entry_point(tables["project"]["entry-points"])
        return
    for name in re.findall(r"\$\{(\w+)\}", block.text):
        is_address = name.endswith(("_URL", "_WEBHOOK"))
        monkeypatch.setenv(name, "https://example.com/a1b2c3" if is_address else "a1b2c3d4" * 3)
    # The brief's example names the destination from the first page.
    [phone] = (each for each in PAGES["getting-started.md"].blocks if each.language == "toml")
    monkeypatch.setenv("TELEGRAM_TOKEN", Telegram.token)
    config = tmp_path / "config.toml"
    config.write_text(block.text + (phone.text if "brief" in tables else ""), encoding="utf-8")

    assert load_context(config).settings.model_fields_set >= set(tables)


def check_entry_point(groups):
    """tests/sources/test_commands.py installs the plug-in, and polls it."""
    [plugin], names = blocks_in("python"), {}
    exec(plugin.text, names)
    [(name, target)] = groups[PLUGIN_GROUP].items()
    assert names[target.partition(":")[2]].name == name


def test_the_readmes_alert_is_what_newsd_sends(newsd, server, shared):
    filing = (shared / "samples/sec/8k_ADBE_0000796343-23-000044.txt").read_text()
    edgar, phone = Edgar(server), Telegram(server)
    accepted = datetime.fromisoformat("2023-03-15T16:06:36-04:00")
    edgar.file("8-K", ("ADOBE INC.", 796343), items=("2.02", "9.01"), text=filing, at=accepted)
    newsd.configure(
        watchlist=["ADBE"],
        contact="Ada ada@example.com",
        sources=[{"name": "sec", "kind": "sec", "url": edgar.url}],
        destinations=[phone.settings(digests=[])],
    )
    newsd.run_once(clock="2023-03-15T20:07:50Z")

    [shown], [sent] = blocks_in("text"), phone.texts
    age = re.compile(r"\d+ (s|min) ago")
    assert age.sub("", sent) == age.sub("", shown.text.strip())


def test_no_block_is_of_a_kind_that_nothing_checks():
    assert {block.language for block in BLOCKS} == {"sh", "toml", "csv", "python", "text"}
