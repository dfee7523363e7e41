"""Where the config and the database live."""

import os
from pathlib import Path

from newsd.core.errors import ConfigError

_SQLITE = "sqlite:///"


def usual_config_path() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config") / "newsd" / "config.toml"


def state_home() -> Path:
    return _xdg_folder("XDG_STATE_HOME", ".local/state")


def chosen_config_path(given: Path | None) -> Path | None:
    """The file the user named, by flag or by environment."""
    named = given or os.environ.get("NEWSD_CONFIG")
    return Path(named).expanduser() if named else None


def database_path(database: str | None, config_path: Path | None) -> Path:
    """A relative path starts at the config's folder, so every command finds the same file."""
    if database is None:
        return state_home() / "newsd" / "newsd.db"
    if database.startswith("postgres"):
        raise ConfigError("database: this version stores its data in SQLite only")
    if not database.startswith(_SQLITE) or database.removeprefix(_SQLITE) in ("", ":memory:"):
        raise ConfigError('database: must name a file, like "sqlite:///newsd.db"')
    folder = config_path.parent if config_path else Path()
    return (folder / Path(database.removeprefix(_SQLITE)).expanduser()).resolve()


def _xdg_folder(variable: str, under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / under_home)
