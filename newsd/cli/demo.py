"""`newsd demo`."""

from pathlib import Path

from newsd.cli.options import ConfigOption
from newsd.core.errors import NewsdError


def demo(config: ConfigOption = None) -> None:
    """Run the real pipeline on invented news. Needs no network, and uses no config."""
    import asyncio
    import tempfile

    with tempfile.TemporaryDirectory(prefix="newsd-demo-") as folder:
        asyncio.run(_demo(Path(folder) / "demo.db"))


async def _demo(database_path: Path) -> None:
    import logging

    from newsd.cli.card import card
    from newsd.cli.display import out, say
    from newsd.cli.run import report, serve
    from newsd.config.load import Config, parse_settings
    from newsd.core.clock import system_clock
    from newsd.daemon.demo import COMPANIES, demo_world
    from newsd.daemon.logs import configure_logs
    from newsd.daemon.setup import setup_from
    from newsd.store import signals, watchlist
    from newsd.store.database import Database

    say("Demo: every company and headline below is invented, and served from this machine.\n")
    async with demo_world(system_clock()) as world:
        setup = setup_from(Config(parse_settings(world.config_toml, {}), None, database_path))
        configure_logs(setup.redact, as_json=False, level=logging.WARNING)
        with Database(database_path) as database:
            watches = [watchlist.Watch(ticker=t, name=name) for t, name in COMPANIES.items()]
            database.write(watchlist.add, watches)
            tally = await serve(setup, database, once=True, cards=False)
            found = database.read(signals.newest, None)

    for signal in sorted(found, key=lambda each: each.urgency.rank):
        out.print(card(signal))
    if not world.webhooks:
        raise NewsdError("the demo's webhook received nothing")
    for headers in world.webhooks:
        signature = headers["webhook-signature"][:14]
        say(
            f"Webhook delivered: POST /hook  id {headers['webhook-id']}  signed {signature}…",
            "green",
        )
    report(tally)
    say("\nFor your own stocks: newsd init, then newsd run")
