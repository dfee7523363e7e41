"""The systemd unit, with one installation's paths in it."""

import re
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from newsd.config.paths import DatabaseLocation


def render_unit(
    command: Sequence[str], user: str, database: DatabaseLocation, state_home: Path
) -> str:
    """The unit's text. It runs as `user` on their database, so their commands see its work."""
    template = (resources.files("newsd.config") / "newsd.service").read_text(encoding="utf-8")
    values = {
        "ExecStart": " ".join(_quote(word).replace("$", "$$") for word in command),
        "User": user,
        "Environment": _quote(f"XDG_STATE_HOME={state_home}"),
        "ReadWritePaths": _quote(str(database.parent)) if isinstance(database, Path) else "",
    }
    lines = ["# Save as /etc/systemd/system/newsd.service, then: systemctl enable --now newsd"]
    for line in template.splitlines()[1:]:
        key = line.partition("=")[0]
        if not line.startswith("# Puts the default database"):
            lines.append(f"{key}={values[key]}" if key in values else line)
    return "\n".join(lines) + "\n"


def _quote(word: str) -> str:
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w@%+=:,./-]+", word):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
