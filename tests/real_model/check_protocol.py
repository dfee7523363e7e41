"""The protocol against a real llama.cpp server. Opt-in: see docs/models.md.

The model's judgement is worthless, so only the share of valid answers counts.
"""

import os
import socket
import subprocess
import urllib.request

import pytest

from tests.harness import eventually

HEADLINES = (
    "Nvidia withdraws its full-year forecast as orders collapse",
    "英伟达宣布收购一家网络芯片公司",
)


@pytest.fixture
def llama_cpp():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = ["llama-server", "--model", os.environ["NEWSD_TEST_GGUF"], "--port", str(port)]
    with subprocess.Popen([*command, "--ctx-size", "4096"], stderr=subprocess.DEVNULL) as server:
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
    newsd.configure(llm={"base_url": llama_cpp, "model": "smollm2", **limits})
    signals = [line["signal"] for line in newsd.analyze(*HEADLINES)]
    lanes = [result for signal in signals for result in signal["agents_breakdown"]]
    calls = newsd("traces", "--limit", 0, "--json").json()["calls"]

    valid = sum(result["backend"] == "llm" for result in lanes)
    picks = sum(signal["orchestrator"]["error"] is None for signal in signals)
    print(
        f"valid: {valid} of {len(lanes)} lanes, {picks} of {len(signals)} picks; {len(calls)} calls"
    )
    print("failures:", [result["error"] for result in lanes if result["error"]])
    assert valid >= len(lanes) / 2
    assert all(call["input_tokens"] and call["output_tokens"] for call in calls)
