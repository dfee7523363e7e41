"""Logging a source's failure when it starts and when it ends, not at every poll."""

import structlog

from newsd.core.source_state import SourceFault, SourceState
from newsd.sources.health import Health

log = structlog.get_logger()


class SourceLog:
    def __init__(self, *, keeps_trying: bool = True) -> None:
        self._keeps_trying = keeps_trying
        self._expected: set[str] = set()
        self._latest: dict[str, tuple[SourceState, Health]] = {}
        self._told: dict[str, str] = {}
        self._told_offline = False

    def expect(self, name: str) -> None:
        """This source is about to be polled for the first time."""
        self._expected.add(name)

    def forget(self, name: str) -> None:
        self._expected.discard(name)
        self._latest.pop(name, None)

    def report(self, state: SourceState, health: Health) -> None:
        self._expected.discard(state.name)
        self._latest[state.name] = state, health
        if all(each.trouble is SourceFault.UNREACHABLE for each, _ in self._latest.values()):
            # A dead network gets one line, once every source has been tried.
            if not self._expected and not self._told_offline:
                then = "; newsd keeps trying" if self._keeps_trying else ""
                message = f"No news source can be reached. Check the network{then}"
                log.warning(message, example=state.last_error)
                self._told_offline = True
        elif self._told_offline:
            log.info("Sources can be reached again")
            self._told_offline = False
            # The others have not had their next try yet, so what they last said is out of date.
            self._latest = {state.name: (state, health)}
            self._tell(state.name, health)
        else:
            for name, (_, latest) in self._latest.items():
                self._tell(name, latest)

    def _tell(self, name: str, health: Health) -> None:
        if health.word != self._told.get(name, "ok"):
            if health.needs_attention:
                log.warning(f"Source is {health.word}", source=name, detail=health.detail)
            else:
                log.info("Source has recovered", source=name)
        self._told[name] = health.word
