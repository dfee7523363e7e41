import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import InputError
from newsd.watchlist.importing import MAX_FILE_BYTES, Holding, read_watchlist_file

CASES = Path(__file__).parents[1] / "cases" / "watchlists"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


def read_case(name):
    return read_watchlist_file((CASES / name).read_bytes())


def shares_in(text):
    return {h.ticker: h.shares for h in read_watchlist_file(text.encode()).holdings}


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    expected = EXPECTED[name]
    if "error" in expected:
        with pytest.raises(InputError, match=expected["error"].replace("_", " ")):
            read_case(name)
    else:
        assert sorted(h.ticker for h in read_case(name).holdings) == sorted(expected["tickers"])


def test_lots_are_summed_and_skipped_rows_explained():
    imported = read_case("fidelity_positions.csv")
    assert imported.holdings[0] == Holding("NVDA", "NVIDIA CORP", 12)
    reasons = {skipped.text: skipped.reason for skipped in imported.skipped}
    assert reasons == {
        "SPAXX**": "it is cash or a money-market fund",
        "-NVDA260918C200": "it looks like an option",
        "Pending Activity": "it is a summary row",
    }


def test_european_excel():
    assert read_case("excel_semicolon.csv").holdings[1:] == [
        Holding("MUV2.DE", "Münchener Rück", 2),
        Holding("AAPL", "Apple; Sparplan", 1.5),
    ]


VANGUARD = """\
Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
1,FEDERAL MONEY MARKET,VMFXX,50,1,50,
1,APPLE INC,AAPL,4.5,100,450,
1,TREASURY BILL,912797AB1,1000,99,990,

Account Number,Trade Date,Transaction Type,Investment Name,Symbol,Shares,
1,2026-01-05,Buy,APPLE INC,AAPL,4.5,
1,2026-01-05,Sell,INTEL CORP,INTC,-3,
"""
ETRADE = """\
Account Summary
Account,Net Account Value,Total Gain $
Example -0001,1000.00,10.00

Filters applied
Symbol,Security Type(s),Sort by,Sort Order,
,All,Symbol,Asc,

Symbol,Last Price $,Change $,Qty #,Value $
NVDA,100.00,1.00,"1,200",120000.00
NVDA Sep 18 '26 $200 Call,2.00,0.10,1,200.00
CASH,,,,55.00
TOTAL,,,,120255.00
Generated at Jun 9 2026 04:10 PM ET
"""
ROBINHOOD = """\
"Activity Date","Instrument","Description","Trans Code","Quantity","Price"
"6/9/2026","AAPL","Cash Div: 3 shares at 0.25","CDIV","",""
"6/8/2026","AAPL","Apple
CUSIP: 000000000","Sell","2","$100.00"
"6/5/2026","TSLA","TSLA 9/18/2026 Call $500.00","BTO","1","$2.00"
"6/4/2026","INTC","Intel","Sell","1","$20.00"
"6/3/2026","INTC","Intel","Buy","1","$20.00"
"6/2/2026","AAPL","Apple","Buy","5","$100.00"
"6/1/2026","","ACH Deposit","ACH","",""
"""
TRADING_212 = """\
Action,Time,ISIN,Ticker,Name,No. of shares,Price / share,Currency (Price / share)
Deposit,2026-06-01 09:00:00,,,,,,
Market buy,2026-06-01 15:00:00,US0000000001,NVDA,Nvidia,0.75,100.00,USD
Market buy,2026-06-01 15:00:00,GB0000000001,LGEN,Legal & General,10,250.00,GBX
Dividend (Ordinary),2026-06-05 15:00:00,US0000000001,NVDA,Nvidia,0.75,0.01,USD
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (VANGUARD, {"AAPL": 4.5}),
        (ETRADE, {"NVDA": 1200}),
        (ROBINHOOD, {"AAPL": 3}),
        (TRADING_212, {"NVDA": 0.75, "LGEN.L": 10}),
        ("Table 1\n,,\n,Ticker ,Shares\n,NASDAQ:NVDA,3\n,Total,3\n", {"NVDA": 3}),
        ("Symbol,Exchange\n700,SEHK\nT,TSX\nT,NYSE\n", dict.fromkeys(["0700.HK", "T.TO", "T"])),
        ("Ticker,Type\nNVDA,Stock\nBTC,Crypto\nTLT,Bond ETF\n", {"NVDA": None, "TLT": None}),
        ("| Ticker | Shares |\n|---|---|\n| NVDA | 2 |\n", {"NVDA": 2}),
        ("股票代码,名称,数量\n00700.HK,腾讯控股,100\n", {"0700.HK": 100}),
        ('Ticker,Shares\n="0005.HK",(5)\n', {"0005.HK": -5}),
        ("Ticker;Shares\nNVDA;1.200\nAMD;0,5\n", {"NVDA": 1200, "AMD": 0.5}),
        ("Ticker;Shares\nNVDA;1.200\n", {"NVDA": None}),
        ("Ticker,Shares\nCASH,7\nNVDA,1\n", {"CASH": 7, "NVDA": 1}),
        ("NVDA,10\nAAPL,Apple,5\nAMD 3\n", {"NVDA": 10, "AAPL": 5, "AMD": 3}),
        (
            "NVDA - Nvidia\nAAPL Apple Inc.\nF\tFORD MOTOR CO\n",
            dict.fromkeys(["NVDA", "AAPL", "F"]),
        ),
        (
            "nvda amd  # chips\nBRK B\nAAPL C\n",
            dict.fromkeys(["NVDA", "AMD", "BRK.B", "AAPL", "C"]),
        ),
        ("My list of stocks\n- NVDA\n2. AMD\nSYM\n", dict.fromkeys(["NVDA", "AMD", "SYM"])),
        ("# stocks\nNVDA, AMD\n", dict.fromkeys(["NVDA", "AMD"])),
        ("Tickers:\nNVDA, AMD\nAAPL\n", dict.fromkeys(["NVDA", "AMD", "AAPL"])),
        ('["NVDA", "AMD"]', dict.fromkeys(["NVDA", "AMD"])),
    ],
)
def test_layout(text, expected):
    assert shares_in(text) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no tickers"),
        (b"PK\x03\x04\x14\x00", "xlsx.*CSV"),
        (b"<!DOCTYPE html><p>Sign in</p>", "HTML"),
        (b"Tesla\nApple\n", "its ticker is TSLA"),
        (b"this is not a list\n", "no tickers"),
        (b"Name,Sector\nAcme,Tech\n", "no symbol column"),
        (b"2026-06-01,FEE,-4.00,USD\n2026-06-02,WIRE,500.00,EUR\n", "no symbol column"),
        (b"A" * (MAX_FILE_BYTES + 1), "limit of 2 MB"),
        (b"A\n" * 30_000, "limit of 20,000 lines"),
        (b"A," * 30_000, "limit of 10,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_watchlist_file(data)


PIECES = [*',;\t|\n"#:- ', "Symbol", "Shares", "Header", "DES", "STK", "NVDA", "1,5", "Sell"]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(lambda parts: "".join(parts).encode()))
def test_any_bytes_give_distinct_tickers_or_an_input_error(data):
    with contextlib.suppress(InputError):
        tickers = [holding.ticker for holding in read_watchlist_file(data).holdings]
        assert len(tickers) == len(set(tickers)) > 0
