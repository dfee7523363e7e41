from pathlib import Path

import pytest

from newsd.portfolio.imports import plan_import
from newsd.store.portfolio import Holding
from newsd.watchlist.importing import read_watchlist_file

CASES = Path(__file__).parents[1] / "cases" / "watchlists"


def watched(newsd):
    return {each["ticker"]: each.get("shares") for each in newsd("watch", "list", "--json").json()}


def test_each_file_replaces_its_own_account(newsd, imports, held):
    imports("Symbol,Quantity\nAAPL,5\nINTC,7\n", "--account", "Broker")
    imports("Symbol,Quantity\nAAPL,12\n", "--account", "IRA")
    assert watched(newsd)["AAPL"] == 17

    newer, before = "Symbol,Quantity\nAAPL,6\nMSFT,1\n", held()
    preview = imports(newer, "--account", "broker", "--preview").out
    for line in ("changed AAPL: 5 shares to 6 shares", "removed INTC: 7", "added MSFT: 1 share"):
        assert line in preview
    assert held() == before and "MSFT" not in watched(newsd)

    imports(newer, "--account", "broker")
    assert held() == {"Broker": {"AAPL": 6, "MSFT": 1}, "IRA": {"AAPL": 12}}


def test_a_bare_list_that_names_no_account_removes_nothing(imports, held):
    imports("Symbol,Quantity\nAAPL,5\nINTC,7\n")
    assert "overwrites AAPL" in imports("Symbol,Quantity\nAAPL,12\n").out
    assert "both are counted" in imports("Symbol,Quantity\nINTC,7\n", "--account", "ira").out
    assert held() == {"default": {"AAPL": 12, "INTC": 7}, "ira": {"INTC": 7}}


ONE_BROKER = "Symbol,Description,Quantity,Price,Value\n"
ANOTHER = "Ticker,Name,Shares,Average Cost\n"


def test_files_that_name_no_account_are_told_apart_by_their_headings(newsd, imports, held):
    newsd("portfolio", "set", "KO", 3)
    imports(f"{ONE_BROKER}AAPL,,5\nINTC,,7\n")
    assert "both are counted" in imports(f"{ANOTHER}AAPL,,12\nAMD,,1\n").out
    assert watched(newsd)["AAPL"] == 17

    newsd("portfolio", "rename", "broker 2", "IRA")
    imports(f"{ANOTHER}AAPL,,13\n")
    said = imports(ONE_BROKER.replace("Value", "Value,Yield") + "AAPL,,6\n").out
    assert "removed INTC" in said and "overwrites AAPL, INTC" in said
    assert held() == {"default": {"AAPL": 6, "KO": 3}, "IRA": {"AAPL": 13}}

    newsd("undo")
    imports(f"{ONE_BROKER}INTC,,8\n")
    assert held()["default"] == {"INTC": 8, "KO": 3}


@pytest.mark.parametrize(
    ("first", "second", "shares"),
    [
        ("Symbol,Shares\nAAPL,10", "Symbol,Name,Shares\nAAPL,Apple,10", 10),
        ("Symbol,Name,Shares\nAAPL,Apple,10", "Symbol,Shares\nAAPL,10", 10),
        ("Symbol,Shares\nAAPL,10\nKO,1", "Symbol,Shares,Notes\nAAPL,12,more\nKO,1,", 12),
        ("Symbol,Shares\nAAPL,5", "Symbol,Name,Shares\nAAPL,Apple,12", 17),
        ("Symbol,Quantity\nAAPL,5", "Ticker,Shares\nAAPL,12", 17),
        ("Symbol,Quantity\nAAPL,10", "Ticker,Shares\nAAPL,10", 20),
    ],
)
def test_an_edited_list_is_told_from_another_brokers(newsd, imports, first, second, shares):
    imports(first)
    imports(second)
    assert watched(newsd)["AAPL"] == shares


@pytest.mark.parametrize("heading", ["Symbol,Quantity\n", ANOTHER.replace("Name,", "")])
def test_an_import_keeps_the_note_on_a_holding(heading):
    held = [
        Holding(account="default", ticker="AAPL", shares=5, note="for the house"),
        Holding(account="default", ticker="KO", shares=1, layout="quantity symbol"),
    ]
    plan = plan_import(held, read_watchlist_file(f"{heading}AAPL,6".encode()))
    assert [(c.after.shares, c.after.note) for c in plan.changes if c.after] == [
        (6, "for the house")
    ]


def test_a_file_that_names_no_account_takes_over_what_was_typed(newsd, imports, held):
    imports("AAPL 1\nINTC 2\n")
    imports(f"{ONE_BROKER}AAPL,,5\n")
    imports(f"{ANOTHER}INTC,,4\n")
    assert held() == {"default": {"AAPL": 5}, "broker 2": {"INTC": 4}}


def test_what_a_file_with_no_account_is_silent_on_is_not_taken_for_sold(imports, held):
    history = "Action,Symbol,Quantity\n"
    imports(f"{history}Buy,AAPL,5\nBuy,INTC,7\nBuy,KO,1\n")
    imports(f"{history}Buy,AAPL,6\nBuy,INTC,7\nSell,INTC,7\n")
    imports(f"{ONE_BROKER}AMD,,5\n")
    imports(f"{ONE_BROKER}MSFT,,2\n")
    assert held() == {"default": {"AAPL": 6, "KO": 1}, "broker 2": {"AMD": 5, "MSFT": 2}}


@pytest.mark.parametrize(
    ("case", "positions"),
    [
        (
            "fidelity_positions.csv",
            [
                ("Example Brokerage ...0001", "NVDA", 10, 100, 800),
                ("Example IRA ...0002", "NVDA", 2, 100, 160),
            ],
        ),
        ("schwab_positions.csv", [("Example ...000", "AAPL", 12, 100, 960)]),
        ("ibkr_statement.csv", [("", "NVDA", 10, 100, 800)]),
        ("yahoo_portfolio.csv", [("", "NVDA", 10, 100, 800)]),
        ("excel_semicolon.csv", [("", "NVDA", 10, 1100.5, None)]),
    ],
)
def test_a_files_accounts_prices_and_costs_are_kept(case, positions):
    found = read_watchlist_file((CASES / case).read_bytes()).positions[: len(positions)]
    assert [(p.account, p.ticker, p.shares, p.price, p.cost) for p in found] == positions


def test_a_history_gives_the_average_cost_and_never_a_negative_holding(newsd, imports, held):
    imports("Symbol,Quantity\nINTC,10\n", "--account", "a")
    rows = "Buy,AAPL,4,100\nBuy,AAPL,4,200\nSell,AAPL,2,500\nSell,INTC,3,20\nSell,AMD,3,20\n"
    said = imports(f"Action,Symbol,Quantity,Price\n{rows}", "--account", "a").out
    assert "history is incomplete" in said and held() == {"a": {"AAPL": 6, "INTC": 10}}
    apple = newsd("portfolio", "--json").json()["positions"][0]
    assert (apple["cost"], apple["price"]) == (900, None)


def test_an_accounts_case_is_ignored_and_an_unreadable_count_changes_nothing(imports, held):
    imports("Account,Symbol,Quantity\nIRA,AAPL,5\nira,AAPL,1\nira,INTC,2\n")
    said = imports("Account,Symbol,Quantity\nIra,AAPL,#REF!\nIra,INTC,3\n").out
    assert "no share count for AAPL" in said and held() == {"IRA": {"AAPL": 6, "INTC": 3}}


def test_a_list_without_share_counts_cannot_empty_an_account(imports, held):
    imports("Symbol,Quantity\nAAPL,5\n", "--account", "a")
    assert "no share counts" in imports("MSFT\n", "--account", "a", status=2).err
    assert held() == {"a": {"AAPL": 5}}


def test_a_company_that_is_no_longer_watched_is_still_held(newsd, held):
    newsd("portfolio", "set", "MSFT", 3)
    assert "You still hold MSFT" in newsd("watch", "remove", "MSFT").out
    assert held() == {"default": {"MSFT": 3}} and "MSFT" not in watched(newsd)


def test_a_name_is_its_ticker_and_cash_is_cash(newsd, held):
    newsd("views", "add", "holding", "--ticker", "Apple", "--shares", 2)
    newsd("views", "add", "holding", "--ticker", "cash", "--amount", 50)
    assert "needs an amount" in newsd("portfolio", "set", "cash", 5, status=2).err
    assert held() == {"default": {"AAPL": 2, "cash": None}} and "CASH" not in watched(newsd)


def test_words_never_choose_between_accounts(newsd, held):
    for account in ("a", "b"):
        newsd("portfolio", "set", "NVDA", 10, "--account", account)
    assert "--account NAME" in newsd("ask", "I sold 5 NVDA").out
    newsd("views", "edit", "NVDA@b", "--shares", 4)
    assert held() == {"a": {"NVDA": 10}, "b": {"NVDA": 4}}


def test_every_change_can_be_undone_in_turn(newsd, imports):
    def state():
        commands = (["portfolio"], ["views", "list"], ["watch", "list"])
        return [newsd(*command, "--json").json() for command in commands]

    changes = [
        lambda: imports("Symbol,Quantity,Cost Basis\nMSFT,5,900\nINTC,7,70\n", "--account", "a"),
        lambda: imports("Symbol,Quantity\nMSFT,6\n", "--account", "a"),
        lambda: newsd("ask", "I sold 2 MSFT and bought 1 AMD. I am bullish on Tesla."),
        lambda: newsd("views", "edit", 1, "--stance", "bearish"),
        lambda: newsd("views", "delete", 1),
        lambda: newsd("watch", "remove", "MSFT"),
        lambda: newsd("portfolio", "currency", "eur"),
        lambda: newsd("portfolio", "rename", "a", "b"),
        lambda: newsd("portfolio", "remove", "--account", "b"),
    ]
    states = []
    for change in changes:
        states.append(state())
        change()
    assert len(newsd("undo", "--list", "--json").json()) == len(changes)
    for before in reversed(states):
        newsd("undo")
        assert state() == before
    assert "nothing to undo" in newsd("undo", status=2).err


def test_a_ticker_is_never_taken_for_another_companys_name(newsd, imports, held):
    imports("Symbol,Quantity\nCOKE,1\nKO,2\nHPQ,3\n")
    newsd("portfolio", "set", "HP", 4)
    newsd("portfolio", "set", "hp", 5)
    newsd("portfolio", "remove", "COKE")
    assert held() == {"default": {"KO": 2, "HPQ": 3, "HP": 5}}


def test_an_account_that_a_slip_may_have_made_is_pointed_out(newsd):
    def set_cash(account):
        return newsd("portfolio", "set", "cash", "--amount", 50, "--account", account).out

    assert "new account" not in set_cash("Roth IRA ...5432") + set_cash("roth ira ...5432")
    assert "new account. You also have: Roth IRA ...5432" in set_cash("IRA")
