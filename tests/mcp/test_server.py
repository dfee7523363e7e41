"""`newsd mcp` as a real process, started from its printed config by the SDK's own client.

The client checks each result against the tool's published schema.
"""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from unittest import mock

import pytest
from mcp import Client, MCPError, StdioServerParameters

from newsd.mcp.results import MAX_RESULT_CHARS
from tests.fakes.feeds import rss
from tests.harness import eventually

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"
DULL = "3 reasons to hold Apple stock"
READING = {
    "stories",
    "search",
    "price",
    "earnings",
    "why",
    "ask",
    "portfolio",
    "watchlist",
    "status",
}


class Assistant:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.content[0].text) <= MAX_RESULT_CHARS
        assert "untrusted" in result.structured_content["notice"]
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def is_read_only(self):
        tools = (await self.client.list_tools()).tools
        return {tool.name: tool.annotations.read_only_hint for tool in tools}


@asynccontextmanager
async def assistant(newsd, *flags):
    server = newsd("mcp", "--print-config", *flags).json()["mcpServers"]["newsd"]
    server["env"]["PYTHONPATH"] = str(Path(__file__).parents[2])
    async with Client(StdioServerParameters(**server, cwd=newsd.folder)) as client:
        yield Assistant(client)


def all_rows(newsd):
    tables = newsd.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name: sorted(newsd.sql(f'SELECT * FROM "{name}"'), key=repr) for (name,) in tables}


@pytest.fixture
def news(newsd):
    newsd.analyze({"title": GRAVE, "url": "https://wire.example/a", "publisher": "Wire"}, DULL)
    newsd("ask", "I own 100 shares of NVDA")


@pytest.mark.on_sqlite
async def test_without_a_daemon_it_answers_with_sources_and_stores_nothing(newsd, news):
    before = all_rows(newsd)
    async with assistant(newsd) as call:
        assert await call.is_read_only() == dict.fromkeys(READING, True)

        found = await call("stories")
        assert {story["title"] for story in found["stories"]} == {GRAVE, DULL}
        assert found["daemon_running"] is False
        assert (await call("stories", limit=1))["more"] == 1
        [story] = (await call("search", words=["forecast"]))["stories"]
        assert (story["source"]["outlet"], story["source"]["url"]) == (
            "Wire",
            "https://wire.example/a",
        )
        [reason] = (await call("why", text=story["id"]))["reasons"]
        assert "Matched NVDA." in reason["steps"]

        answer = await call("ask", question="Why did NVDA alert today?")
        assert "https://wire.example/a" in [each["url"] for each in answer["citations"]]
        for statement in ("I own 5 shares of AAPL", "I sold all my NVDA"):
            assert "Nothing was stored" in (await call("ask", question=statement))["answer"]

        held = await call("portfolio")
        assert [(each["ticker"], each["shares"]) for each in held["positions"]] == [("NVDA", 100)]
        assert held["is_partial"] and held["left_out"] == ["NVDA"]
        assert (await call("price", tickers=["nvda"]))["unpriced"] == ["NVDA"]
        assert (await call("earnings"))["is_loaded"] is False
        assert [each["ticker"] for each in (await call("watchlist"))["companies"]] == [
            "AAPL",
            "NVDA",
        ]
        assert (await call("status"))["healthy"] is False

        assert "since:" in await call.refusal("stories", since="0001-01-01T00:00:00+05:00")
        assert "valid array" in await call.refusal("search", words="forecast")
        assert "text:" in await call.refusal("why", text=" ")
        assert "limit:" in await call.refusal("stories", limit=10_000)
        assert "This tool takes tickers" in await call.refusal("stories", ticker="NVDA")
        assert "no such!" in await call.refusal("stories", tickers=["no such!"])
        with pytest.raises(MCPError, match="no such tool"):
            await call("watch", ticker="TSM")

        newsd.configure(watchlist=["MSFT"], alerts={"colour": "red"})
        assert "colour" in await call.refusal("stories")
    assert all_rows(newsd) == before


async def test_it_reads_what_a_running_daemon_finds(newsd, server):
    feed = {"name": "feed", "kind": "rss", "url": server.serve("/feed", rss(GRAVE))}
    newsd.configure(sources=[feed], prices={"enabled": False})
    async with assistant(newsd) as call:
        assert (await call("stories"))["stories"] == []

        daemon = newsd.start()
        await asyncio.to_thread(eventually, lambda: newsd.sql("SELECT id FROM signals"))
        found = await call("stories")
        assert found["daemon_running"] and [each["title"] for each in found["stories"]] == [GRAVE]
        assert (await call("status"))["daemon_pid"] == daemon.process.pid


async def test_the_flag_adds_tools_that_write_but_ask_still_does_not(newsd, news):
    async with assistant(newsd, "--allow-writes") as call:
        writing = {"watch": False, "vote": False}
        assert await call.is_read_only() == dict.fromkeys(READING, True) | writing

        await call("watch", ticker="tsm")
        [story] = (await call("stories", tickers=["NVDA"]))["stories"]
        await call("vote", story_id=story["id"], verdict="useful")
        assert "story_id:" in await call.refusal("vote", story_id="nothing", verdict="noise")
        await call("ask", question="I own 5 shares of AAPL")

    watched = {
        each["ticker"]: each.get("shares") for each in newsd("watch", "list", "--json").json()
    }
    assert watched == {"AAPL": None, "NVDA": 100, "TSM": None}
    assert [vote["verdict"] for vote in newsd("feedback", "list", "--json").json()] == ["useful"]


def test_the_printed_config_names_variables_but_not_their_values(newsd, monkeypatch):
    monkeypatch.setenv("NEWSD_TOKEN", "a-token-for-tests-only")
    newsd.configure(web={"token": "${NEWSD_TOKEN}"})
    newsd.config.write_text(newsd.config.read_text() + "# api_key = '${UNUSED}'\n")
    printed = newsd("mcp", "--print-config")

    environment = printed.json()["mcpServers"]["newsd"]["env"]
    assert environment["NEWSD_TOKEN"] == "${NEWSD_TOKEN}" and "UNUSED" not in environment
    assert "NEWSD_TOKEN" in printed.err and "for-tests" not in printed.out + printed.err


def test_a_missing_extra_is_a_clear_error(newsd):
    with mock.patch.dict(sys.modules, {"mcp": None}):
        sys.modules.pop("newsd.mcp.server", None)
        assert "pip install 'newsd[mcp]'" in newsd("mcp", status=2).err
