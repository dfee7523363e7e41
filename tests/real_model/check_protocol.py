"""The protocol against a real llama.cpp server.

It runs only when named, and needs `llama-server` on the path. The download is 3.4 GB:

    python tests/real_model/convert.py smollm2.gguf
    NEWSD_TEST_GGUF=smollm2.gguf pytest -s tests/real_model/check_protocol.py

So small a model judges badly, so only the share of valid answers counts. The rest is printed.
"""

import os
import socket
import subprocess
import urllib.request

import pytest

from tests.harness import eventually

# Invented, each with whether it should interrupt.
HEADLINES = {
    "Nvidia withdraws its full-year forecast as orders collapse": True,
    "Is Apple stock a buy before its results?": False,
    "Tesla's finance chief resigns with immediate effect": True,
    "Microsoft to present at an investor conference in June": False,
    "Justice Department sues to break up Amazon": True,
    "Analyst raises Nvidia price target to $210": False,
    "Microsoft GAAP EPS of $3.90 beats by $0.25, revenue of $80B beats by $1.2B": True,
    "3 reasons to hold Amazon for the next decade": False,
    "苹果宣布召回全部新款手机": True,
    "Tesla opens a showroom in Lisbon": False,
}
# Two lanes are enough for the protocol. Each has a slot, which keeps its prompt cached.
LANES_OFF = {name: {"enabled": False} for name in ("macromind", "policyradar")}
SLOTS = ("--parallel", "2", "--ctx-size", "6144")


@pytest.fixture
def llama_cpp():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["llama-server", "--model", os.environ["NEWSD_TEST_GGUF"], "--port", str(port)]
    with subprocess.Popen([*command, *SLOTS], stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: is_up(f"http://127.0.0.1:{port}/health"))
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_up(url):
    try:
        with urllib.request.urlopen(url, timeout=1):
            return True
    except OSError:
        return False


def test_most_answers_are_valid_and_every_call_is_counted(newsd, llama_cpp):
    limits = {"timeout_s": 600, "max_in_flight": 1, "max_output_tokens": 450, "temperature": 0.3}
    llm = {"base_url": llama_cpp, "model": "smollm2", **limits}
    watched = ["AAPL", "AMZN", "MSFT", "NVDA", "TSLA"]
    newsd.configure(llm=llm, watchlist=watched, lanes=LANES_OFF)
    newsd.configure(orchestrator={"picker": "local"}, summary={"enabled": False})
    signals = [newsd.analyze(title)[0]["signal"] for title in HEADLINES]
    lanes = [result for signal in signals for result in signal["agents_breakdown"]]
    calls = newsd("traces", "--limit", 0, "--json").json()["calls"]

    for signal, should_alert in zip(signals, HEADLINES.values(), strict=True):
        impacts = [result["impact_score"] for result in signal["agents_breakdown"]]
        print(f"{should_alert!s:6}{signal['urgency']:7}{impacts} {signal['item']['title']}")
    valid = sum(result["backend"] == "llm" for result in lanes)
    print(f"valid: {valid} of {len(lanes)} lanes; {len(calls)} calls")
    print("failures:", [result["error"] for result in lanes if result["error"]])
    assert valid >= len(lanes) / 2
    assert all(call["input_tokens"] and call["output_tokens"] for call in calls)
