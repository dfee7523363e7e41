"""Histories, foreign listings, coins and code pages. Every holding here is invented."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import InputError
from newsd.sources.records import news_record
from newsd.watchlist.importing import read_watchlist_file

REPORTS = Path(__file__).parents[1] / "cases" / "reports"
CASES = {
    f"{path.parent.name}/{name}": case
    for path in sorted(REPORTS.glob("*/expected.json"))
    for name, case in json.loads(path.read_bytes()).items()
    if case["type"] == "watchlist"
}


def read(text, encoding="utf-8"):
    return read_watchlist_file(text.encode(encoding))


def shares_in(imported):
    return {h.ticker: h.shares for h in imported.holdings}


def reasons_in(imported):
    return {each.text: each.reason for each in imported.skipped}


def history(*events, newest_first=False):
    """Each event is "wording,quantity", a month after the one before."""
    rows = [f"2025-{month:02}-05,NVDA,{event}" for month, event in enumerate(events, 1)]
    return "\n".join(["Date,Ticker,Type,Quantity", *(rows[::-1] if newest_first else rows)])


@pytest.mark.parametrize("name", CASES)
def test_reported_case(name):
    case, data = CASES[name], (REPORTS / name).read_bytes()
    if not case["tickers"]:
        with pytest.raises(InputError, match="looks like a coin"):
            read_watchlist_file(data)
        return
    found = read_watchlist_file(data)
    assert sorted(shares_in(found)) == case["tickers"]
    assert case.get("shares", {}).items() <= shares_in(found).items()
    assert case.get("names", {}).items() <= {(h.ticker, h.name) for h in found.holdings}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    ("event", "shares"),
    [
        ("STOCK SPLIT,180", 200),
        ("STOCK_SPLIT,200", 200),
        ("Split: shares added,180", 200),
        ("SPL,380", 400),
        ("Received dividend,20", 20),
        ("Stock split,-18", 2),
        ("Reverse Split,2", 2),
        ("Reverse split,6", 6),
        ("Split 10:1,200", 200),
        ("Split 10:1,180", 200),
        ("Split 1:10,200", 200),
        ("4-for-1 split,", 80),
        ("Reverse split 1:10,", 2),
        ("Share consolidation 1 for 4,15", 5),
        ("Aktiensplit,20", 40),
        ("Dividend,20", 20),
        ("Cash dividend,20", 20),
        ("DIVIDEND TAX (CORRECTION),20", 20),
        ("Return of capital,20", 20),
        ("Ausschüttung,20", 20),
        ("Dividend Reinvestment,0.5", 20.5),
        ("Reinvest Dividend,", 20),
        ("DRIP,1", 21),
        ("Stock Dividend,1", 21),
        ("FREESHARE_ORDER,1", 21),
        ("Transfer in,5", 25),
        ("Transfer (outgoing),5", 15),
        ("Security Transfer,-5", 15),
        ("ACATO,5", 15),
        ("TRANSFER FROM ACME LTD TO ACME EUROPE UAB,20", 20),
        ("YOU SOLD BEST BUY INC,-5", 15),
        ("YOU BOUGHT US DIVIDEND FUND,5", 25),
        ("DIVIDEND RECEIVED BEST BUY INC,20", 20),
        ("Verkauf,5", 15),
        ("賣出,5", 15),
    ],
)
def test_an_event_after_buying_twenty(event, shares, newest_first):
    found = read(history("Buy,20", event, newest_first=newest_first))
    assert (shares_in(found), found.skipped) == ({"NVDA": shares}, [])


@pytest.mark.parametrize(
    ("event", "named"),
    [
        ("Stock split,", "'Stock split' of 2025-02-05"),
        ("Stock split,250", "how many the split left"),
        ("Stock split,40", "added or the new total"),
        ("Stock split,60", "added or the new total"),
        ("Stock split,10", "how many the split left"),
        ("Common stock dividend,20", "may only repeat"),
        ("Split 1:10,", "how many the split left"),
        ("Reverse split,18", "how many the split left"),
        ("Transfer,5", "came or went"),
        ("Cancel Buy,20", "'Cancel Buy'"),
        ("Reorganisation,7", "'Reorganisation'"),
        ("Sell,25", "incomplete"),
        ("Sell,#VALUE!", "'Sell' of 2025-02-05 has no quantity"),
        ("Sell,a few", "'a few'"),
    ],
)
def test_a_count_that_would_be_a_guess_is_left_out_and_named(event, named):
    found = read(history("Buy,20", event))
    assert shares_in(found) == {"NVDA": None}
    assert named in reasons_in(found)["the shares of NVDA"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Activity Date,Instrument,Trans Code,Quantity\n"
            "6/9/2025,KIDS,SPR,10\n6/9/2025,KIDS,SPR,100S\n1/2/2025,KIDS,Buy,100",
            {"KIDS": 10},
        ),
        (
            "Date,Action,Symbol,Quantity\n05/18/2025,Reverse Split,KIDS,40\n"
            '05/18/2025,Reverse Split,000000101,"-1,010"\n05/01/2025,Buy,KIDS,"1,010"',
            {"KIDS": 40},
        ),
        (
            "Run Date,Action,Symbol,Description,Type,Quantity\n"
            "06/10/2025,DISTRIBUTION ACME SPLIT CORP (ACME),ACME,ACME SPLIT CORP,Shares,18\n"
            "01/10/2025,YOU BOUGHT ACME SPLIT CORP (ACME) (Cash),ACME,ACME SPLIT CORP,Cash,2",
            {"ACME": 20},
        ),
        (
            "Type,Timestamp,Buy / Sell,Ticker,Quantity,Stock Split Rate of Share Outturn From,"
            "Stock Split Rate of Share Outturn To\nORDER,2025-07-01,BUY,NVDA,1,,\n"
            "STOCK_SPLIT,2025-06-10,,NVDA,,1.00,10.00\nORDER,2025-01-02,BUY,NVDA,3,,",
            {"NVDA": 31},
        ),
        (
            "Date,Action,Symbol,Quantity\n03/04/2025,Buy,NVDA,1\n20/04/2025,Buy,NVDA,1\n"
            "01/06/2025,Split 10:1,NVDA,\n02/07/2025,Sell,NVDA,5",
            {"NVDA": 15},
        ),
        (
            "Type;Time;Symbol;Comment\nStock purchase;03.02.2026;VOD.UK;OPEN BUY 200 @ 0.95\n"
            "Stock sale;04.02.2026;VOD.UK;CLOSE BUY 50/200 @ 0.99",
            {"VOD.L": 150},
        ),
        ("Symbol,Side,Status,Qty\nNVDA,Buy,Filled,2\nNVDA,Buy,Cancelled,9", {"NVDA": 2}),
        ("Symbol,Type,Shares\nKO,Dividend,4\nNVDA,Growth,2", {"KO": 4, "NVDA": 2}),
        ("Symbol,Type,Quantity\nKO,Margin,4\nNVDA,Short,-2", {"KO": 4, "NVDA": -2}),
        ("Symbol,Quantity,Price\nKO,2,60\nKO,,60", {"KO": None}),
        ("```csv\nSymbol,Quantity\nNVDA.,2\nNVDA,1\nBA.,4\n```", {"NVDA": 3, "BA.L": 4}),
        ("Account,Symbol,Quantity\nIRA,KO,2\nJoint,KO,NaN", {"KO": None}),
        ("Symbol,Shares,Event,Status\nKO,2,Earnings,Pending", {"KO": 2}),
        ("Date,Symbol,Type,Shares\n2025-01-02,KO,Kupno,5\n2025-02-03,KO,Sprzedaż,2", {"KO": None}),
        ("Date,Symbol,Type,Shares\n2025-01-02,KO,Cash,5\n2025-02-03,KO,Margin,2", {"KO": 7}),
        ("Symbol,Quantity\nKO,0", {"KO": None}),
        ("Instrument,Trans Code,Quantity\nKO,Buy,10\nKO,SPL,30", {"KO": 40}),
        ("Action,Symbol,Quantity,Fees & Comm\nBuy,KO,10,\nStock Split,KO,30,", {"KO": 40}),
        (
            "Ticker,Type,Quantity,Price per share,Total Amount\nKO,BUY,10,,\nKO,STOCK SPLIT,30,,",
            {"KO": 40},
        ),
        ("EPIC,Units held\nTSCO,1\nADM,2\nAAPL,3", {"TSCO.L": 1, "ADM.L": 2, "AAPL": 3}),
        ("Code,Name,Qty\nTSCO,Tesco,1\nADM,Admiral Group,2", {"TSCO.L": 1}),
        ("ASX Code,Units\nCSL,1", {"CSL.AX": 1}),
        ("Symbol,Name,Qty\nAAL,Anglo American plc,1\nLIN,Linde plc,2", {"LIN": 2}),
        ("Stock,Stock Ticker Symbol,Qty\nVolvo,VOLVb:xome,1", {"VOLV-B.ST": 1}),
        ("Symbol,Qty\nBRKB.US,1\nNOVOB.DK,2", {"BRK.B": 1, "NOVO-B.CO": 2}),
        ("Symbol,Action,Quantity\nKO,Buy,10\nKO,Split,30\nKO,Sell,35", {"KO": 5}),
    ],
)
def test_history_layout(text, expected):
    assert shares_in(read(text)) == expected


def test_a_price_per_share_gives_the_cost():
    found = read("Ticker,Type,Quantity,Price per share\nKO,BUY - MARKET,2,USD 60.50")
    assert found.positions[0].cost == 121


def test_a_split_keeps_the_cost():
    found = read_watchlist_file((REPORTS / "split_in_history/trading212.csv").read_bytes())
    assert (found.positions[0].shares, found.positions[0].cost) == (45, 45 * 85)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Buy", "Dividend", "Split"]), st.integers(2, 8)), max_size=9
    ),
    st.booleans(),
)
def test_a_history_gives_what_its_owner_holds_or_no_count(steps, books_totals):
    held, events = 1, ["Buy,1"]
    for action, size in steps:
        added = {"Buy": size, "Dividend": 0, "Split": held * (size - 1)}[action]
        held += added
        is_whole = action == "Dividend" or (action == "Split" and books_totals)
        events.append(f"{action},{held if is_whole else added}")
    text = history(*events, newest_first=True)
    assert shares_in(read(text))["NVDA"] in (held, None)
    if not books_totals:
        assert shares_in(read(text.replace("Type", "Trans Code"))) == {"NVDA": held}


LISTING = "Ticker,Name,ISIN,Venue,Instrument Currency\n"


@pytest.mark.parametrize(
    ("row", "ticker"),
    [
        ("TSCO,,,London Stock Exchange,", "TSCO.L"),
        ("TSCO,,GB0000000001,,", "TSCO.L"),
        ("TSCO,,,,GBP", "TSCO.L"),
        ("TSCO,Tesco PLC,,,", "TSCO.L"),
        ("TSCO,Tractor Supply,US0000000001,Multiple,USD", "TSCO"),
        ("BT.A,,GB0000000001,Winterflood,GBP", "BT-A.L"),
        ("VUSA,Vanguard S&P 500,IE0000000001,,GBP", "VUSA.L"),
        ("AI,Air Liquide,FR0000000001,,EUR", "AI.PA"),
        ("AIR,Airbus,NL0000000001,,EUR", "AIR.PA"),
        ("MRK,Merck KGaA,DE0000000001,,", "MRK.DE"),
        ("MRK,Merck & Co,,,", "MRK"),
        ("DTE,,,XETR,", "DTE.DE"),
        ("T,Telus,CA0000000001,,CAD", "T.TO"),
        ("ALL,Aristocrat Leisure,AU0000000001,,", "ALL.AX"),
        ("VOLV B,,,Nasdaq Stockholm,SEK", "VOLV-B.ST"),
        ("NDA-FI,,,Helsinki,", "NDA-FI.HE"),
        ("BAJAJ-AUTO,,,NSE,", "BAJAJ-AUTO.NS"),
        ("EQT,,,,SEK", "EQT.ST"),
        ("ASML,ASML,NL0000000001,,USD", "ASML"),
        ("ACN,Accenture,IE0000000001,,", "ACN"),
        ("PRU,Prudential plc,GB0000000001,,", "PRU.L"),
        ("CB,Chubb,CH0000000001,,", "CB"),
        ("ON,,,Nasdaq Global Select,", "ON"),
        ("600036,,,,CNY", "600036.SS"),
        ("2330,台積電,,,", "2330.TW"),
        ("CDR.PL,,,,", "CDR.WA"),
        ("BAC.PL,,,,", "BAC.PL"),
        ("SAP.BE,,,,", "SAP.BE"),
    ],
)
def test_listing(row, ticker):
    assert list(shares_in(read(LISTING + row))) == [ticker]


@pytest.mark.parametrize(
    "row",
    [
        "ACME,,CH0000000001,,",
        "EL,,,,EUR",
        "APC,,US0000000001,,EUR",
        "CSPX,Core UCITS ETF,IE0000000001,,USD",
    ],
)
def test_a_market_that_would_be_a_guess_is_named(row):
    found = read(f"{LISTING}{row}\nNVDA,,,,USD")
    assert list(shares_in(found)) == ["NVDA"]
    assert "outside the US" in reasons_in(found)[row.split(",")[0]]


@pytest.mark.parametrize(
    ("text", "tickers"),
    [
        ("Symbol,Currency\nAAPL,GBP\nSOFI,GBP", "AAPL SOFI"),
        ("Symbol,Name,Currency\nBA,Boeing,GBP\nRR,Richtech Robotics,GBP", "BA RR"),
        ("Symbol,Currency\nAAPL,USD\nT,CAD\nWES,AUD", "AAPL T.TO WES.AX"),
        ("Symbol,Currency\nAAPL,USD\nMSFT,EUR\nNVDA,GBP", "AAPL MSFT NVDA"),
        ("Symbol,Currency\nLLOY,GBP\nPRU,GBP", "LLOY.L PRU.L"),
        ("ABI.BE\nEDP.PT\nPKO.PL\nNVDA.US", "ABI.BR EDP.LS PKO.WA NVDA"),
        ("VOD LN\n700 HK Equity\nASML NA\nAAPL SE", "VOD.L 0700.HK ASML.AS AAPL SE"),
        ("sh600036 招商银行\nsz000002,万科A", "600036.SS 000002.SZ"),
        ("Instrument,Instrument Ticker\nAcme,ACME", "ACME"),
        ("Symbol,Quantity\nBTC,1\nSOL,2\nNVDA,3\nDASH,4", "NVDA DASH"),
        ("Symbol,Name\nLINK,Chainlink\nLTC,LTC Properties", "LTC"),
        ("Symbol,Name\nBTC,Grayscale Bitcoin Mini Trust\nETH,Ethereum", "BTC"),
        ("Symbol,Shares,Crypto\nAAPL,10,no\nKO,1,\nAMD,1,FALSE\nWIF,2,yes", "AAPL KO AMD"),
        ("Symbol,Coin Name,Shares\nWIF,dogwifhat,2\nKO,,1", "KO"),
        ("LINK\nLTC\nNVDA", "LINK LTC NVDA"),
        ("BTC.US\nETH", "BTC"),
    ],
)
def test_tickers(text, tickers):
    assert list(shares_in(read(text))) == tickers.split()


@pytest.mark.parametrize(
    "rows",
    ["LINK,Buy,12.5", "WIF,Buy,3\nWIF,Staking reward,1", "ETH,Buy,1\nUNI,Buy,2\nWIF,Buy,3"],
)
def test_an_export_of_coins_adds_nothing(rows):
    with pytest.raises(InputError, match="looks like a coin"):
        read(f"Symbol,Type,Quantity\n{rows}")


@pytest.mark.parametrize(
    "word", ["null", "NULL", "None", "nan", "NaN", "n.a.", "#REF!", "TBD", "N/A"]
)
def test_a_placeholder_is_no_ticker(word):
    found = read(f"Name,Symbol,Shares\n{word},NAN,{word}\nPrivate fund,{word},3")
    assert [(h.ticker, h.name, h.shares) for h in found.holdings] == [("NAN", None, None)]
    assert reasons_in(found) == {"Private fund": "it stands for a missing symbol"}
    assert list(shares_in(read(f"NVDA\n{word}\nAMD, {word}"))) == ["NVDA", "AMD"]
    assert news_record({"title": "A", "tickers": f"NVDA,{word}"}).entry.tickers == ("NVDA",)


@pytest.mark.parametrize(
    ("encoding", "text", "holding"),
    [
        ("gbk", "证券代码,证券名称,股票余额\n300059,东方财富,300", ("300059.SZ", "东方财富", 300)),
        ("gbk", "代码,名称,数量\n02020,安踏体育,200", ("2020.HK", "安踏体育", 200)),
        ("big5", "股票代號,股票名稱,股數\n2603.TW,長榮,1000", ("2603.TW", "長榮", 1000)),
        ("cp932", "銘柄コード,銘柄名,保有数量[株]\n8058,三菱商事,100", ("8058.T", "三菱商事", 100)),
        ("cp949", "종목코드,종목명,보유수량\n005930,삼성전자,7", ("005930.KS", "삼성전자", 7)),
    ],
)
def test_a_spreadsheet_in_a_code_page(encoding, text, holding):
    assert [(h.ticker, h.name, h.shares) for h in read(text, encoding).holdings] == [holding]


@pytest.mark.parametrize(
    ("event", "shares"),
    [
        ("Dividend,100,CASH DIV ON 100 SHS NOT REINVESTED", 100),
        ("Dividend,60,CASH DIV ON 60 SHS NOT REINVESTED", 100),
        ("Dividend,100,COHEN DIVIDEND REINVESTMENT FUND", 100),
        ("Dividend,2,DIVIDEND REINVESTED", 102),
        ("Dividend Reinvestment,100,", 200),
        ("YOU BOUGHT CONSOLIDATED WATER CO NEW,10,", 110),
        ("Stock split,100,CONSOLIDATED WATER CO", 200),
        ("Sell (reinvested shares),10,", 90),
        ("Shares sold in tender,10,", 90),
        ("Shares delivered in merger,10,", 90),
        ("Shares received in merger,10,", 110),
    ],
)
def test_a_stray_word_does_not_decide_what_a_row_does(event, shares):
    text = "Date,Symbol,Action,Quantity,Description\n2025-01-05,NVDA,Buy,100,\n"
    assert shares_in(read(f"{text}2025-02-05,NVDA,{event}")) == {"NVDA": shares}
