"""What a broker's file changes in the accounts: planned first, so that it can be previewed."""

import hashlib
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from typing import Literal

from sqlalchemy import Connection

from newsd.core.errors import InputError
from newsd.core.record import Record
from newsd.portfolio.accounts import account_named
from newsd.store import portfolio as stored
from newsd.store import watchlist
from newsd.store.portfolio import DEFAULT_ACCOUNT, Holding
from newsd.store.undo import undoable
from newsd.store.watchlist import Watch
from newsd.watchlist.importing import Imported

_ALIKE_FROM = 0.8


class PositionChange(Record):
    action: Literal["added", "changed", "removed"]
    account: str
    ticker: str
    before: Holding | None
    after: Holding | None


class ImportPlan(Record):
    accounts: tuple[str, ...]
    """Those that the file replaces."""
    changes: tuple[PositionChange, ...]
    warnings: tuple[str, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(include={"changes"}).encode()).hexdigest()[:16]


def plan_import(held: Sequence[Holding], file: Imported) -> ImportPlan:
    """The file replaces each account that it names, or else the last file with its layout.

    A position whose share count could not be read stays as it was.
    """
    if file.accounts and not any(each.shares for each in file.positions):
        raise InputError(
            f"the file has no share counts, so it cannot replace the account {file.accounts[0]}"
        )
    accounts = tuple(dict.fromkeys(account_named(held, name) for name in file.accounts))
    if accounts:
        home, layout = DEFAULT_ACCOUNT, None
        gone = [h for h in held if h.account in accounts] + _imported_before_accounts(held, file)
    else:
        home, layout = _account_by_layout(held, file), file.layout or None
        gone = _outdated(held, file, home)
    old = {(each.account, each.ticker): each for each in held}
    new = {key: each for key, each in old.items() if each not in gone}
    moved = {each.ticker: each for each in gone if each.account == DEFAULT_ACCOUNT}
    kept = []
    for each in file.positions:
        key = account_named(held, each.account or home), each.ticker
        if each.shares:
            earlier = (old.get(key), moved.get(each.ticker))
            note = next((h.note for h in earlier if h and h.note), "")
            new[key] = each.model_copy(update={"account": key[0], "layout": layout, "note": note})
        elif key in old:
            new[key] = old[key]
            kept += [each.ticker] if any(other.shares for other in file.positions) else []
    changes = tuple(
        PositionChange(
            action="changed" if before and after else "added" if after else "removed",
            account=account,
            ticker=ticker,
            before=before,
            after=after,
        )
        for account, ticker in sorted(old | new)
        for before, after in [(old.get((account, ticker)), new.get((account, ticker)))]
        if _undated(before) != _undated(after)
    )
    warnings = tuple(_warnings(changes, list(new.values()), kept, None if accounts else home))
    return ImportPlan(accounts=accounts, changes=changes, warnings=warnings)


def import_file(
    connection: Connection,
    file: Imported,
    groups: Sequence[str],
    now: datetime,
    *,
    preview: bool = False,
    expected: str | None = None,
) -> ImportPlan:
    """Watch what the file lists and bring its accounts up to date, as one step to undo.

    `expected` is the digest of the plan that the user agreed to.
    """
    plan = plan_import(stored.holdings(connection), file)
    if expected not in (None, plan.digest):
        raise InputError(
            "nothing was imported, as the preview is out of date; choose the file again"
        )
    if preview:
        return plan
    watches = [Watch(ticker=h.ticker, name=h.readable_name, groups=groups) for h in file.holdings]
    changed = [each.after for each in plan.changes if each.after]
    with undoable(connection, f"import into {', '.join(plan.accounts) or 'the watchlist'}", now):
        watchlist.add(connection, watches)
        stored.remove(connection, (each.before for each in plan.changes if each.before))
        stored.save(connection, [each.model_copy(update={"noted_at": now}) for each in changed])
    return plan


def _account_by_layout(held: Sequence[Holding], file: Imported) -> str:
    """For a file that names none. The first layout takes the default, and each other a new one."""
    if alike := [each for each in held if _is_alike(each.layout, file.layout)]:
        return alike[0].account
    for account, layout in dict.fromkeys((h.account, h.layout) for h in held):
        if layout and _is_edited_from([h for h in held if h.account == account], layout, file):
            return account
    if not (file.layout and any(h.layout and h.account == DEFAULT_ACCOUNT for h in held)):
        return DEFAULT_ACCOUNT
    taken = {each.account.casefold() for each in held}
    return next(name for number in count(2) if (name := f"broker {number}") not in taken)


def _is_alike(layout: str | None, other: str) -> bool:
    """Not only if equal, as a broker adds columns, and some leave out those that are empty."""
    one, two = set((layout or "").split()), set(other.split())
    return bool(one) and len(one & two) >= _ALIKE_FROM * len(one | two)


def _is_edited_from(held: Sequence[Holding], layout: str, file: Imported) -> bool:
    """Whether it only adds or drops columns, and repeats at least half of the share counts.

    Headings alone do not show it, as a small file's are often among another broker's.
    """
    one, two = set(layout.split()), set(file.layout.split())
    earlier = {(each.ticker, each.shares) for each in held if each.layout == layout}
    repeated = earlier & {(each.ticker, each.shares) for each in file.positions}
    return bool(two) and (one <= two or two <= one) and 2 * len(repeated) >= len(earlier)


def _outdated(held: Sequence[Holding], file: Imported, account: str) -> list[Holding]:
    """What a file that names no account takes the place of.

    One with nothing in common with the last may be another account's, so it removes nothing.
    """
    counted = {each.ticker for each in file.positions if each.shares}
    earlier = [h for h in held if h.account == account and _is_alike(h.layout, file.layout)]
    is_newer = file.is_whole and any(each.ticker in counted for each in earlier)
    unclaimed = (each for each in held if each.account == DEFAULT_ACCOUNT and not each.layout)
    return [
        *(each for each in earlier if is_newer or each.ticker in file.sold),
        *(each for each in unclaimed if each.ticker in counted),
    ]


def _imported_before_accounts(held: Sequence[Holding], file: Imported) -> list[Holding]:
    """What an earlier release took from the same file, which would otherwise count twice."""
    in_file = {(each.ticker, each.shares) for each in file.holdings if each.shares}
    undated = (each for each in held if each.account == DEFAULT_ACCOUNT and not each.noted_at)
    return [each for each in undated if (each.ticker, each.shares) in in_file]


def _undated(holding: Holding | None) -> Holding | None:
    return holding and holding.model_copy(update={"noted_at": None})


def _warnings(
    changes: Sequence[PositionChange],
    after: Sequence[Holding],
    kept: Sequence[str],
    guessed_account: str | None,
) -> Iterator[str]:
    if kept:
        yield f"The file has no share count for {', '.join(kept)}, so the earlier one is kept."
    lost = [c.ticker for c in changes if c.before and c.before.shares != _shares_of(c.after)]
    if guessed_account and lost:
        yield (
            f"The file names no account, so it overwrites {', '.join(dict.fromkeys(lost))}. "
            "To keep two such files apart, give each an account."
        )
    filled = {each.account for each in changes if each.after}
    added = {each.ticker for each in changes if not each.before}
    others = [h for h in after if h.ticker in added and h.account not in filled]
    for account in dict.fromkeys(each.account for each in others):
        if guessed_account or account == DEFAULT_ACCOUNT:
            twice = [each.ticker for each in others if each.account == account]
            yield (
                f"The account {account} also has {', '.join(twice)}, and both are counted. "
                f"If they are the same shares: newsd portfolio remove {' '.join(twice)} "
                f"--account {shlex.quote(account)}"
            )


def _shares_of(holding: Holding | None) -> float | None:
    return holding.shares if holding else None
