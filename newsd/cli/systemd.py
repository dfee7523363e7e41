"""`newsd systemd`."""

import getpass
import sys

from newsd.cli.options import ConfigOption, open_database, start
from newsd.config.paths import state_home
from newsd.config.unit import render_unit


def systemd(config: ConfigOption = None) -> None:
    """Print a systemd unit for this installation."""
    context = start(config)
    command = [sys.executable, "-m", "newsd", "run"]
    if context.config_path:
        command += ["--config", str(context.config_path.resolve())]
    # The unit names this folder as writable, and systemd will not start it if it is missing.
    open_database(context).close()
    print(render_unit(command, getpass.getuser(), context.database, state_home()), end="")
