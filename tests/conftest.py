import gc
import ipaddress
import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import market_hours, shortcuts
from tests.fakes import postgres
from tests.fakes.model import ScriptedModel
from tests.fakes.server import Server
from tests.harness import Installation

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

_SET_BY_SYSTEMD = ("JOURNAL_STREAM", "INVOCATION_ID", "NOTIFY_SOCKET")
_FIRST = {"chromium", "test_openapi.py"}
SHARED = Path(__file__).resolve().parents[2] / "shared"
# These need a server; `.ci/postgres` starts one.
collect_ignore = [] if postgres.SERVER else ["postgres"]


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures and datasets beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture
def server():
    fake = Server()
    yield fake
    fake.close()


@pytest.fixture
def model(server):
    return ScriptedModel(server)


@pytest.fixture
def newsd(tmp_path, request):
    """An installation that watches NVDA and AAPL, has no source and may reach only loopback."""
    on_postgres = bool(postgres.SERVER) and not request.node.get_closest_marker("on_sqlite")
    installation = Installation(tmp_path, on_postgres=on_postgres)
    yield installation
    installation.close()


@pytest.fixture
def newsd_on_sqlite(tmp_path):
    """A second installation, on SQLite whichever database the first is on."""
    (tmp_path / "sqlite").mkdir()
    installation = Installation(tmp_path / "sqlite", on_postgres=False)
    yield installation
    installation.close()


@pytest.fixture(scope="session")
def folder_for_hours(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(market_hours.FOLDER, str(own if worker_id == "master" else own.parent))
        yield


@pytest.fixture(scope="session", autouse=True)
def take_shortcuts(folder_for_hours):
    """For the whole session, so that fixtures of every scope gain by them."""
    with pytest.MonkeyPatch.context() as patch:
        shortcuts.take(patch)
        yield patch


@pytest.fixture(autouse=True)
def no_shortcuts_if_marked(request, take_shortcuts):
    if is_marked := request.node.get_closest_marker("no_shortcuts"):
        take_shortcuts.undo()
    yield
    if is_marked:
        shortcuts.take(take_shortcuts)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads the developer's own config or writes to their database."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "xdg-state"))
    for name in ("NEWSD_CONFIG", "NEWSD_CLOCK", "FORCE_COLOR", *_SET_BY_SYSTEMD):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fail any test that looks up or connects to a host beyond this machine."""
    attempts = []
    real_lookup, real_connect = socket.getaddrinfo, socket.socket.connect

    def check(host):
        if not _is_loopback(host):
            attempts.append(host)
            raise OSError(f"tests may not contact {host}")

    def lookup(host, *args, **kwargs):
        check(host)
        return real_lookup(host, *args, **kwargs)

    def connect(self, address):
        if isinstance(address, tuple):
            check(address[0])
        return real_connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr(socket.socket, "connect", connect)
    yield
    assert not attempts


def _is_loopback(host):
    name = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name in (None, "localhost")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, so the garbage collector need never look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000, 5, 5)  # as the command sets it
        gc.enable()


def pytest_collection_modifyitems(items):
    """xdist steals from the end of a queue, so tests at its front stay on one worker.

    That starts one browser, and leaves no long test running alone at the end.
    """
    items.sort(key=lambda item: _FIRST.isdisjoint(item.path.parts[-2:]))


def pytest_sessionfinish():
    """pytest and Python each collect garbage several times on the way out."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"skipped, which CI does not allow: {report.longrepr}"
    return report
