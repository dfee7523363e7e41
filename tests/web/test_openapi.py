"""Requests generated from the OpenAPI document, well formed and not."""

import subprocess
import sys

from tests.fakes.feeds import rss
from tests.web.running import DULL, GRAVE, address_of

_CHECKS = "not_a_server_error,response_schema_conformance,content_type_conformance"
# Its own command, less the time that it spends collecting garbage.
_SCHEMATHESIS = """
import atexit, gc, runpy
gc.set_threshold(200_000)
atexit.register(gc.freeze)
runpy.run_module("schemathesis.cli", run_name="__main__")
"""


def test_schemathesis_finds_no_server_error_and_no_answer_off_its_schema(newsd, server):
    newsd.configure(
        web={"port": 0},
        prices={"enabled": False},
        sources=[{"name": "feed", "kind": "rss", "url": server.serve("/feed", rss(GRAVE, DULL))}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )
    daemon = newsd.start()
    command = [
        *(sys.executable, "-c", _SCHEMATHESIS, "run"),
        f"{address_of(daemon)}/api/v1/openapi.json",
        f"--checks={_CHECKS}",
        "--exclude-path=/api/v1/events",  # which never ends
        "--phases=coverage,fuzzing",
        "--max-examples=10",
        "--generation-deterministic",
        "--suppress-health-check=all",
    ]
    run = subprocess.run(command, cwd=newsd.folder, capture_output=True, text=True)

    assert run.returncode == 0, run.stdout + run.stderr
    assert "passed" in run.stdout
    assert "Traceback" not in daemon.log
