"""Granting and withdrawing the skip approval, without which the orchestrator skips nothing."""

from dataclasses import dataclass

import structlog
from sqlalchemy import Connection, event

from newsd.alerts import notices
from newsd.config.settings import Settings
from newsd.core.record import Record
from newsd.core.recording import Recording
from newsd.core.signal import Signal
from newsd.core.text import count_of, shorten
from newsd.orchestrator.fingerprint import config_fingerprint, why_unapproved
from newsd.orchestrator.plan import ACTIVE, SHADOW
from newsd.orchestrator.report import ReplayReport, compare
from newsd.pipeline.context import AppContext
from newsd.store import skip_approvals
from newsd.store.skip_approvals import SkipApproval
from newsd.text.phrase import Phrase

log = structlog.get_logger()

_NOTICE_KEY = "orchestrator"
_DEMOTED = "The orchestrator lost its skip approval and is back in shadow mode"
_IN_SHADOW = Phrase(
    "The orchestrator is in shadow mode, so every lane runs: {why}. See: newsd replay",
    "调度器处于影子模式，所有分析通道都会运行：{why}。详见：newsd replay",
)
_APPROVED_AGAIN = Phrase(
    "A replay has passed, so the orchestrator may skip lanes again.",
    "回放已通过，调度器可以再次跳过分析通道。",
)


@dataclass(frozen=True)
class ApprovalResult:
    """What a replay did about the approval. The field names are in `replay --json`."""

    licensed: bool
    """Whether this replay recorded one."""
    licence: str
    """The same in words."""


class Skipping(Record):
    """Whether the orchestrator really skips lanes, whatever the config asks for."""

    is_on: bool
    why: str
    mode: str
    """The one in force: `active` in the config is `shadow` until there is an approval."""
    configured_mode: str
    is_approved: bool
    picker: str

    @property
    def warning(self) -> str | None:
        return _in_shadow(self.why) if self.mode != self.configured_mode else None


class ApprovalCheck:
    """Passes an approval only if it fits the settings, and logs each change of mode."""

    def __init__(self, settings: Settings) -> None:
        self._fingerprint = (
            config_fingerprint(settings) if settings.orchestrator.mode == ACTIVE else None
        )
        self._last_logged = ""

    def admit(self, latest: SkipApproval | None) -> SkipApproval | None:
        if self._fingerprint is None:
            return None
        why_not = why_unapproved(latest, self._fingerprint)
        state = _in_shadow(why_not) if why_not else "The orchestrator is active, and skips lanes"
        if state != self._last_logged:
            (log.warning if why_not else log.info)(state)
            self._last_logged = state
        return None if why_not else latest


def skipping_of(connection: Connection, settings: Settings) -> Skipping:
    configured = settings.orchestrator.mode
    why_not = why_unapproved(skip_approvals.latest(connection), config_fingerprint(settings))
    is_on = configured == ACTIVE and not why_not
    if configured == ACTIVE:
        why = why_not or "a replay approved it for the present settings"
    else:
        why = f'the config has mode = "{configured}"'
    return Skipping(
        is_on=is_on,
        why=why,
        mode=SHADOW if configured == ACTIVE and not is_on else configured,
        configured_mode=configured,
        is_approved=not why_not,
        picker=settings.orchestrator.picker if settings.llm else "local",
    )


def record_verdict(
    connection: Connection,
    context: AppContext,
    report: ReplayReport,
    before_replay: SkipApproval | None,
) -> ApprovalResult:
    """Grant or withdraw the approval, after a replay of the whole database on these settings."""
    if not report.passed:
        if _withdraw(connection, context, f"a replay failed ({report.verdict})"):
            return ApprovalResult(False, "The skip approval is withdrawn: every lane runs.")
        return ApprovalResult(False, "No skip approval was recorded: every lane runs.")
    needed, latest = max(report.min_alerts, 1), skip_approvals.latest(connection)
    fingerprint = config_fingerprint(context.settings)
    earlier = "" if why_unapproved(latest, fingerprint) else " The earlier one stands."
    if report.current_alerts < needed:
        return ApprovalResult(
            False,
            f"No skip approval was recorded: it needs {count_of(needed, 'tested alert')} "
            f"from the current prompts, models and pins, and has {report.current_alerts:,}."
            + earlier,
        )
    if not report.calls_saved:
        return ApprovalResult(
            False, f"No skip approval was recorded, as it would skip nothing.{earlier}"
        )
    if latest and latest.withdrawn_at and latest != before_replay:
        return ApprovalResult(
            False, "No skip approval was recorded: an alert fell while this replay ran."
        )
    skip_approvals.grant(
        connection,
        SkipApproval(granted_at=context.now(), terms=fingerprint, lanes=report.current_lanes),
    )
    notices.close_incident(
        connection, context.settings, _NOTICE_KEY, _APPROVED_AGAIN, context.now()
    )
    effect = (
        "Skipping starts with the next item."
        if context.settings.orchestrator.mode == ACTIVE
        else 'To use it, set mode = "active" under [orchestrator] and restart newsd.'
    )
    return ApprovalResult(True, f"A skip approval was recorded. {effect}")


def audit(connection: Connection, context: AppContext, signal: Signal) -> None:
    """Withdraw the approval if this signal proves it wrong.

    Call it in the transaction that stores the pick, so that no crash can come between the two.
    It applies in shadow mode too, or an approval could outlive the evidence against it.
    """
    why = _downgrade_in(signal, context.settings)
    if why and not why_unapproved(
        skip_approvals.latest(connection), config_fingerprint(context.settings)
    ):
        _withdraw(connection, context, why)
        # The work of a transaction may run twice, but it commits once.
        event.listen(connection, "commit", lambda _: log.warning(_DEMOTED, because=why), once=True)


def _downgrade_in(signal: Signal, settings: Settings) -> str | None:
    """Describe how the pick would have lowered this alert. None if it would not have."""
    pick, item = signal.orchestrator, signal.item
    if not (pick and signal.urgency.is_alert):
        return None
    if not (recording := Recording.of(signal, pick)).ran_in_full:
        return None
    comparison = compare(recording, settings)
    if not (comparison.downgraded and settings.orchestrator.covers(item.source_kind)):
        return None
    return (
        f"skipping would have lowered an alert ({comparison.change}): "
        f'"{shorten(item.title, 120)}" ({item.source_kind})'
    )


def _withdraw(connection: Connection, context: AppContext, why: str) -> bool:
    withdrawn = skip_approvals.withdraw(connection, why, context.now())
    if withdrawn and context.settings.orchestrator.mode == ACTIVE:
        text = _IN_SHADOW.filled(why=why)
        notices.open_incident(connection, context.settings, _NOTICE_KEY, text, context.now())
    return withdrawn


def _in_shadow(why: str) -> str:
    return _IN_SHADOW.filled(why=why).en
