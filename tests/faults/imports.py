"""What every host would otherwise spend its first seconds loading."""

import contextlib
import importlib
from datetime import UTC, datetime

from newsd.core.market import load_calendar_in_child

for name in (
    "newsd.cli.main",
    "newsd.cli.card",
    "newsd.daemon.service",
    "newsd.llm.transport",
    "openai.resources.chat",
    "newsd.daemon.cluster.worker",
    "sqlalchemy.dialects.postgresql",
):
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
load_calendar_in_child(datetime.now(UTC).year)
