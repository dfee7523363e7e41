"""A daemon with its dashboard: on the test's own event loop, or as a real process."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.request import Request, urlopen

import aiohttp

from newsd.daemon.factory import open_daemon
from newsd.pipeline.context import load_context
from newsd.store.engine.database import Database
from newsd.web.server import serving
from tests.harness import PATIENCE_S

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"
DULL = "3 reasons to hold Apple stock"
_PATIENCE = aiohttp.ClientTimeout(total=PATIENCE_S)


@dataclass
class Reply:
    status: int
    headers: dict
    text: str
    next_page: str | None

    def json(self):
        return json.loads(self.text)

    @property
    def error(self):
        return self.json()["error"]


class Client:
    def __init__(self, address, session):
        self.address, self.session = address, session

    async def __call__(self, path, method="GET", *, status=200, **how):
        """A path that does not begin with a slash is under /api/v1/."""
        url = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        async with self.session.request(method, url, allow_redirects=False, **how) as response:
            link = response.links.get("next")
            text = await response.text()
            assert status in (None, response.status), f"{response.status}: {text}"
            return Reply(response.status, response.headers, text, link and str(link["url"]))

    async def json(self, path, **how):
        return (await self(path, **how)).json()

    async def titles(self, query=""):
        return [signal["item"]["title"] for signal in await self.json(f"signals?{query}")]

    async def post(self, title, **fields):
        return await self.json("items", method="POST", json={"title": title, **fields}, status=202)

    async def until(self, path, condition):
        async with asyncio.timeout(PATIENCE_S):
            while not condition(found := await self.json(path, status=None)):  # noqa: ASYNC110
                await asyncio.sleep(0.03)
        return found


@asynccontextmanager
async def dashboard(newsd, **web):
    newsd.configure(web={"port": 0, **web}, prices={"enabled": False})
    context = load_context(newsd.config)
    with Database(context.database) as database:
        async with open_daemon(context, database) as daemon, serving(daemon.controls) as address:
            working = asyncio.create_task(daemon.run_forever())
            try:
                async with aiohttp.ClientSession(address, timeout=_PATIENCE) as session:
                    yield Client(address, session)
            finally:
                daemon.request_stop()
                await working


async def analyze(newsd, *records):
    """The command runs an event loop of its own, so a coroutine must start it as a process."""
    file = newsd.folder / "news.jsonl"
    file.write_text("\n".join(map(json.dumps, records)))
    assert await asyncio.to_thread(newsd.start("analyze", file).process.wait) == 0


def address_of(daemon):
    daemon.wait_for("The dashboard is at")
    return re.search(r"The dashboard is at (http://\S+)/", daemon.log)[1]


def call(address, path, method="GET", token=None, **fields):
    """What another program would ask of a daemon that runs as a process."""
    body = json.dumps(fields).encode() if fields else None
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with urlopen(Request(f"{address}/api/v1/{path}", body, headers, method=method)) as answer:
        return json.loads(answer.read() or "null")
