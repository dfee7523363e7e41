"""One browser for the package. Not for the session, as Playwright holds the thread's event loop."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

ONLY_LOOPBACK = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH; on Debian: apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[*ONLY_LOOPBACK, "--disable-gpu"]
        )


@pytest.fixture(scope="package")
def window(browser):
    """A window costs Chromium far more than a tab, so a blank tab keeps this one open."""
    context = browser.new_context()
    context.new_page()
    return context


@pytest.fixture
def page(window):
    """It fails the test on a script error, a breach of the policy or a request to another host."""
    opened, faults = window.new_page(), []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    opened.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield opened
    if opened.url.startswith("http"):
        opened.evaluate("localStorage.clear()")
    opened.close()
    window.clear_cookies()
    assert not faults
