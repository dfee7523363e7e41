"""Stored ids and fingerprints. The first release computed every value here but the prompts'."""

import json
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Literal

import pytest

from newsd.config.settings import OrchestratorSettings, Settings
from newsd.core.entry import Entry
from newsd.orchestrator import fingerprint
from newsd.pipeline.ids import analyze_id_prefix, analyze_item_id, watchlist_version
from newsd.sources.records import NewsRecord, read_records
from newsd.watchlist.watchlist import Watched

TITLE = "Nvidia cuts its forecast"
RELEASED_LOCAL_ANALYST = "633b5227745fa687a945b71b43e29146cfb2d74460ebcec623807dd18a5a548f"
EVERYTHING_SET = {
    "llm": {"model": "big", "backup_model": "small"},
    "lanes": {
        "macromind": {"weight": 2, "model": "o'dd"},
        "esg": {"prompt": 'Is it "green"?\n绿色'},
    },
    "orchestrator": {"mode": "active", "pins": {"rss": ["macromind"]}, "source_kinds": ["rss"]},
    "aggregation": {"urgency_rule": "mean"},
    "stories": {"enabled": False},
}
COMPANIES = [Watched("AAPL"), Watched("MCD", "McDonald's", ("麦当劳",), 63908, "MCDONALDS CORP")]


@pytest.mark.parametrize(
    ("config", "prefix"),
    [({}, "d536d1"), ({"llm": {"model": "big"}}, "30baeb"), (EVERYTHING_SET, "e1a24b")],
)
def test_the_prefix_of_analyze_ids(config, prefix):
    assert analyze_id_prefix(Settings.model_validate(config)) == prefix


@pytest.mark.parametrize(
    ("fields", "digest"),
    [
        ({}, "21f71472790e7d60"),
        ({"published_at": "2026-06-09T14:30:00Z", "tickers": ["NVDA"]}, "61d9726179fe6099"),
        (
            {"published_at": "2026-06-09T22:30:05+08:00", "tickers": ["NVDA", "AAPL"]},
            "ee3edf4895b55357",
        ),
        ({"published_at": "2026-06-09T14:30:00.25", "source_kind": "sec"}, "ec8fe44d85109626"),
        (
            {"summary": 'It\'s "over" \\ 英伟达', "url": "https://news.example/a"},
            "f92ac3699a0ae673",
        ),
    ],
)
def test_the_id_of_an_analysed_record(fields, digest):
    [record] = read_records(json.dumps({"title": TITLE, **fields}).encode())
    assert analyze_item_id("d536d1", record) == f"d536d1{digest}"


def test_an_id_does_not_depend_on_the_zone_of_its_time():
    at = datetime.fromisoformat("2026-06-09T10:30:00-04:00")
    record = NewsRecord(Entry(title=TITLE, published_at=at, tickers=("NVDA",)))
    assert analyze_item_id("", record) == "61d9726179fe6099"


def test_the_version_of_a_watchlist():
    assert watchlist_version([]) == "4f53cda18c2b"
    assert watchlist_version(COMPANIES) == "2e838c5e6d9b"


def test_a_renamed_class_or_a_new_field_changes_no_id():
    class Renamed(OrchestratorSettings):
        picker: Literal["model", "local"] = "model"

    @dataclass(frozen=True)
    class Company(Watched):
        country: str = "US"

    assert analyze_id_prefix(Settings(orchestrator=Renamed())) == "d536d1"
    assert watchlist_version(Company(*astuple(each)) for each in COMPANIES) == "2e838c5e6d9b"


@pytest.mark.parametrize(
    ("config", "released"),
    [
        ({}, "f2fa55b26a66"),
        ({"llm": {"model": "big"}}, "1fe5ad64feac"),
        (EVERYTHING_SET, "313505b17a07"),
    ],
)
def test_the_fingerprint_of_prompts_and_models(config, released, monkeypatch):
    """A deliberate change of a prompt changes these, and makes every user replay again."""
    monkeypatch.setattr(fingerprint, "LOCAL_ANALYST_VERSION", RELEASED_LOCAL_ANALYST)
    assert fingerprint.prompts_and_models_digest(Settings.model_validate(config)) == released


def test_the_fingerprint_in_a_skip_approval():
    assert fingerprint.config_fingerprint(Settings.model_validate(EVERYTHING_SET)) == {
        "prompts": "da632c1935d6",
        "models": "42e8da232374",
        "weights": "848b90a683b4",
        "urgency rule": "2007b8e6447e",
        "pins": "cb95f6b97611",
        "source kinds": "d13a9bbe45bb",
    }
