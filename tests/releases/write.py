"""Write this release's database, and what commands say of it: python -m tests.releases.write"""

import gzip
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from newsd.store.engine.schema import HEAD
from tests.fakes.feeds import rss, story
from tests.fakes.model import ScriptedModel
from tests.fakes.server import Answer, Server
from tests.harness import Installation

HERE = Path(__file__).parent
CLOCK = "2026-06-09T16:00:00Z"
HEADLINES = (
    "Nvidia withdraws its full-year forecast as orders collapse",
    "Nvidia withdraws full-year forecast as orders collapse - report",
    "Apple recalls a million chargers",
    "英伟达宣布收购一家网络芯片公司",
    "A bakery wins a prize",
)
REVENUE = {"start": "2025-01-01", "end": "2025-12-31", "val": 1_234_000_000, "filed": "2026-02-20"}
FILING = {"accn": "0000000007-26-000001", "fy": 2025, "fp": "FY", "form": "10-K"}
FACTS = {"us-gaap": {"Revenues": {"label": "Revenues", "units": {"USD": [REVENUE | FILING]}}}}
QUESTIONS = (
    ["stories", "--limit", "0"],
    ["signals", "--limit", "0"],
    ["items", "--limit", "0"],
    ["watch", "list"],
    ["alerts", "list"],
    ["views", "list"],
    ["feedback", "list"],
    ["traces"],
)


def fill(newsd, server):
    at = datetime(2026, 6, 9, 15, 50, tzinfo=UTC)
    feed = server.serve("/feed", rss(*(story(title, at=at) for title in HEADLINES)))
    hook = server.serve(
        "/hook", lambda post: Answer(status=500 if b"recalls" in post.body else 200)
    )
    newsd.configure(
        sources=[{"name": "feed", "kind": "rss", "url": feed}],
        destinations=[{"name": "ops", "url": hook}],
        llm=ScriptedModel(server).settings(daily_budget_usd=2),
    )
    facts = newsd.folder / "facts.json"
    facts.write_text(json.dumps({"cik": 7, "entityName": "Quillon Corp", "facts": FACTS}))
    for command in (
        ["watch", "add", "QUIL", "--name", "Quillon", "--alias", "QuillPad", "--group", "chips"],
        ["run", "--once"],
        ["feedback", "noise", "recalls a million", "--reason", "recalls bore me"],
        ["views", "add", "holding", "--ticker", "NVDA", "--shares", "10", "--price", "100"],
        ["facts", "import", facts, "--ticker", "QUIL"],
        ["alerts", "snooze", "QUIL"],
    ):
        newsd(*command, clock=CLOCK)


def main():
    server = Server()
    with tempfile.TemporaryDirectory() as folder:
        newsd = Installation(Path(folder), on_postgres=False)
        fill(newsd, server)
        said = {" ".join(words): newsd(*words, "--json", clock=CLOCK).json() for words in QUESTIONS}
        newsd("db", "backup", copy := newsd.folder / "copy.db")
        (HERE / f"{HEAD}.sqlite.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
        (HERE / f"{HEAD}.json").write_text(json.dumps(said, ensure_ascii=False) + "\n", "utf-8")
    server.close()


if __name__ == "__main__":
    main()
