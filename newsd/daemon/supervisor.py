"""The one owner of the daemon's tasks, and the one policy for their failures."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Coroutine
from typing import Any, Self

from newsd.core.errors import NewsdError, StoreError, StoreUnavailableError
from newsd.core.failures import RECOVERED_AFTER_S, Failures

Job = Callable[[], Awaitable[object]]
Work = Coroutine[Any, Any, object]
Task = asyncio.Task[None]

_FIRST_RETRY_S = 1
_LONGEST_RETRY_S = 300


class TaskFailedError(NewsdError):
    """An essential task crashed."""


class Supervisor:
    """Runs tasks until its block ends, and then cancels those that are left.

    When an *essential* task fails, `stop` is set and the error is raised at the end of the block.
    When an *auxiliary* one fails, it backs off and is run again. Either is recorded in `failures`,
    from which the health monitor opens an incident.
    """

    def __init__(self, failures: Failures, stop: asyncio.Event) -> None:
        self._failures, self.stop = failures, stop
        self._tasks: set[Task] = set()
        self._error: NewsdError | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, raised: BaseException | None, __: object) -> None:
        await cancel_and_wait(self._tasks)
        if self._error and not raised:
            raise self._error

    def essential(self, name: str, work: Work) -> Task:
        task = self._start(name, self._run_essential(name, work))
        task.add_done_callback(lambda _: work.close())  # in case it is cancelled before it begins
        return task

    def auxiliary(
        self, name: str, job: Job, *, every_s: float | None = None, after_s: float = 0
    ) -> Task:
        """Run `job` after `after_s`, and then every `every_s`; without that, until it succeeds."""
        return self._start(name, self._run_auxiliary(name, job, every_s, after_s))

    async def attempt(self, name: str, job: Job) -> bool:
        """Run an auxiliary job once, and say whether it succeeded."""
        try:
            await job()
        except StoreUnavailableError:
            return False  # no fault of the job's, and the health monitor tells of it
        except Exception as error:
            self._failures.failed(name, error)
            return False
        self._failures.succeeded(name)
        return True

    async def unless_stopped(self, work: Work) -> None:
        """Await `work`, and cancel it if `stop` is set first."""
        working, stopping = asyncio.create_task(work), asyncio.create_task(self.stop.wait())
        try:
            await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel_and_wait([working, stopping])
        if not working.cancelled():
            working.result()

    async def drain(
        self, tasks: Collection[Task], deadline_s: float, hurry: Callable[[], None] = lambda: None
    ) -> None:
        """Wait for the tasks. Once `stop` is set, call `hurry` and allow `deadline_s` more."""
        if tasks:
            await self.unless_stopped(asyncio.wait(tasks))
            hurry()
            await cancel_and_wait((await asyncio.wait(tasks, timeout=deadline_s))[1])

    def _start(self, name: str, work: Coroutine[Any, Any, None]) -> Task:
        task = asyncio.create_task(work, name=name)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _run_essential(self, name: str, work: Work) -> None:
        # Having stayed up this long closes the incident of an earlier process's crash.
        loop = asyncio.get_running_loop()
        stable = loop.call_later(RECOVERED_AFTER_S, self._failures.succeeded, name)
        try:
            await work
        except Exception as raised:
            error = _first(raised)
            if isinstance(error, StoreError | TaskFailedError):
                self._error = self._error or error
            else:
                why = self._failures.failed(name, error)
                self._error = self._error or TaskFailedError(f"stopped, as {name} failed: {why}")
            self.stop.set()
        finally:
            stable.cancel()

    async def _run_auxiliary(
        self, name: str, job: Job, every_s: float | None, after_s: float
    ) -> None:
        await asyncio.sleep(after_s)
        retry_s = _FIRST_RETRY_S
        while True:
            if await self.attempt(name, job):
                if every_s is None:
                    return
                retry_s = _FIRST_RETRY_S
                await asyncio.sleep(every_s)
            else:
                await asyncio.sleep(retry_s)
                # An outage of the database is retried at a steady pace, to notice its end at once.
                if self._failures.by_task.get(name):
                    retry_s = min(2 * retry_s, _LONGEST_RETRY_S)


async def cancel_and_wait(tasks: Collection[asyncio.Task[Any]], patience_s: float = 2) -> None:
    """Cancel until they end, as on Python 3.11 a driver's waits can swallow a cancellation."""
    pending = {task for task in tasks if not task.done()}
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=patience_s)


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
