"""The two peers. Each polls the feed, sends newsd's own six requests for every item, and alerts.

`floor` is bare `asyncio.gather` on the openai client, and stores nothing. `langgraph` is the same
work as a graph with LangGraph's SQLite checkpointer.
"""

import asyncio
import json
import operator
import sys
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, TypedDict
from xml.etree import ElementTree

import aiohttp
import openai

POLL_S = 0.05
Request = dict[str, Any]
Process = Callable[[str], Awaitable[object]]


class Steps:
    def __init__(self, url: str, folder: Path, in_flight: int, http: aiohttp.ClientSession) -> None:
        self._first_title, requests = json.loads((folder / "requests.json").read_text())
        self.summary = requests.pop()
        self.pick = next(r for r in requests if "orchestrator" in r["messages"][0]["content"])
        self.lanes = [request for request in requests if request is not self.pick]
        self._url, self._http, self._slots = url, http, asyncio.Semaphore(in_flight)
        # The library's faster transport, as newsd has.
        transport = openai.DefaultAioHttpClient(trust_env=False)
        self._client = openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="-", http_client=transport)

    async def ask(self, request: Request, title: str) -> dict[str, Any]:
        instructions, material = request["messages"]
        about_it = material | {"content": material["content"].replace(self._first_title, title)}
        async with self._slots:
            completion = await self._client.chat.completions.create(
                model=request["model"],
                messages=[instructions, about_it],
                response_format=request["response_format"],
            )
        return dict(json.loads(completion.choices[0].message.content or ""))

    async def alert(self, title: str, answers: list[dict[str, Any]]) -> None:
        if fmean(answer["impact_score"] for answer in answers) >= 0.6:
            signal = {"item": {"title": title}, "agents_breakdown": answers}
            (await self._http.post(f"{self._url}/hook", json={"signal": signal})).release()


@asynccontextmanager
async def floor(steps: Steps, folder: Path) -> AsyncIterator[Process]:
    async def process(title: str) -> None:
        lanes = asyncio.gather(*(steps.ask(lane, title) for lane in steps.lanes))
        pick = asyncio.ensure_future(steps.ask(steps.pick, title))
        await steps.alert(title, await lanes)
        await asyncio.gather(pick, steps.ask(steps.summary, title))

    yield process


class GraphState(TypedDict, total=False):
    title: str
    answers: Annotated[list[dict[str, Any]], operator.add]
    others: Annotated[list[dict[str, Any]], operator.add]


@asynccontextmanager
async def langgraph(steps: Steps, folder: Path) -> AsyncIterator[Process]:
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.graph import START, StateGraph

    def asking(request: Request, key: str) -> Callable[[GraphState], Awaitable[dict[str, object]]]:
        async def node(state: GraphState) -> dict[str, object]:
            return {key: [await steps.ask(request, state["title"])]}

        return node

    async def alert(state: GraphState) -> None:
        await steps.alert(state["title"], state["answers"])

    graph, lanes = StateGraph(GraphState), [f"lane{n}" for n in range(len(steps.lanes))]
    for name, request in zip(lanes, steps.lanes, strict=True):
        graph.add_node(name, asking(request, "answers")).add_edge(START, name)
    graph.add_node("pick", asking(steps.pick, "others")).add_edge(START, "pick")
    graph.add_node("alert", alert).add_edge(lanes, "alert")
    graph.add_node("summary", asking(steps.summary, "others")).add_edge("alert", "summary")
    async with AsyncSqliteSaver.from_conn_string(str(folder / "checkpoints.db")) as saver:
        flow = graph.compile(checkpointer=saver)
        yield lambda title: flow.ainvoke(
            {"title": title}, {"configurable": {"thread_id": uuid.uuid4().hex}}
        )


async def main(name: str, url: str, folder: Path, in_flight: int) -> None:
    items_at_once = asyncio.Semaphore(in_flight // 2)  # as in newsd

    async with aiohttp.ClientSession() as http:
        peer = {"floor": floor, "langgraph": langgraph}[name]
        async with (
            peer(Steps(url, folder, in_flight, http), folder) as process,
            asyncio.TaskGroup() as tasks,
        ):

            async def in_turn(title: str) -> None:
                async with items_at_once:
                    await process(title)

            while True:
                async with http.get(f"{url}/feed") as response:
                    feed = ElementTree.fromstring(await response.read())
                for title in feed.iter("title"):
                    tasks.create_task(in_turn(title.text or ""))
                await asyncio.sleep(POLL_S)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4])))
