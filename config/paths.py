"""Where the config and the database live."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from newsd.core.errors import ConfigError

_SQLITE = "sqlite:///"
# A password runs to the last @, as one that comes from the environment is seldom escaped.
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?:([^:/?]*)(?::(.*))?@)?([^?]*)\??(.*)")


@dataclass(frozen=True)
class PostgresUrl:
    address: str
    """The URL without its password, so that no complaint about it can quote that."""
    password: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.address.partition("?")[0]


DatabaseLocation = Path | PostgresUrl


def usual_config_path() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", ".config") / "newsd" / "config.toml"


def state_home() -> Path:
    return _xdg_folder("XDG_STATE_HOME", ".local/state")


def chosen_config_path(given: Path | None) -> Path | None:
    """The file the user named, by flag or by environment."""
    named = given or os.environ.get("NEWSD_CONFIG")
    return Path(named).expanduser() if named else None


def database_location(database: str | None, config_path: Path | None) -> DatabaseLocation:
    """The database's file or server. A relative path starts at the config's folder."""
    if database is None:
        return state_home() / "newsd" / "newsd.db"
    if url := postgres_url(database):
        return url
    if not database.startswith(_SQLITE) or database.removeprefix(_SQLITE) in ("", ":memory:"):
        raise ConfigError(
            'database: must name a file, like "sqlite:///newsd.db", '
            'or a server, like "postgresql://newsd@host/newsd"'
        )
    folder = config_path.parent if config_path else Path()
    return (folder / Path(database.removeprefix(_SQLITE)).expanduser()).resolve()


def postgres_url(database: str) -> PostgresUrl | None:
    if not (parts := _POSTGRES.fullmatch(database)):
        return None
    user, password, place, query = parts.groups()
    options = []
    for option in filter(None, query.split("&")):
        if option.startswith("password="):
            password = option.removeprefix("password=")
        else:
            options.append(option)
    address = f"postgresql://{user.replace('@', '%40') + '@' if user else ''}{place}"
    return PostgresUrl(f"{address}?{'&'.join(options)}".rstrip("?"), password and unquote(password))


def _xdg_folder(variable: str, under_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / under_home)
