"""`newsd systemd`."""

from newsd.cli.options import ConfigOption, open_database, start


def systemd(config: ConfigOption = None) -> None:
    """Print a systemd unit for this installation."""
    import getpass
    import sys

    from newsd.config.paths import state_home
    from newsd.config.unit import render_unit

    setup = start(config)
    command = [sys.executable, "-m", "newsd", "run"]
    if setup.config_path:
        command += ["--config", str(setup.config_path.resolve())]
    # The unit names this folder as writable, and systemd will not start it if it is missing.
    open_database(setup).close()
    print(render_unit(command, getpass.getuser(), setup.database, state_home()), end="")
