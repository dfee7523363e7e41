from datetime import UTC, datetime

HELD = {"account": "ISA/UK", "ticker": "Nvidia", "shares": 10, "cost": 900}
POSITION = "accounts/ISA%2FUK/positions/NVDA"


async def test_a_position_is_added_once_and_changed_field_by_field(web):
    await web("positions", "POST", json=HELD, status=201)
    assert "already holds NVDA" in (await web("positions", "POST", json=HELD, status=400)).error

    priced = await web.json(POSITION, method="PATCH", json={"price": 0.004})
    assert (priced["shares"], priced["cost"]) == (10, 900)
    assert "10 shares at $0.004" in (await web("/portfolio")).text
    assert (await web.json(POSITION, method="PATCH", json={"cost": None}))["cost"] is None
    await web(POSITION, "PATCH", json={"shares": None}, status=400)
    await web(POSITION.replace("NVDA", "AAPL"), "PATCH", json={"shares": 1}, status=400)


async def test_a_stale_page_changes_no_position_or_account_that_it_did_not_show(web):
    await web("positions", "POST", json=HELD, status=201)
    stale = {"Newsd-As-Of": datetime.now(UTC).isoformat()}
    await web(POSITION, "PATCH", json={"shares": 12}, headers=stale)

    await web(POSITION, "PATCH", json={"shares": 1}, headers=stale, status=409)
    for path in (POSITION, "accounts/ISA%2FUK"):
        await web(path, "DELETE", headers=stale, status=409)
    assert [each["shares"] for each in await web.json("accounts/ISA%2FUK/positions")] == [12]

    fresh = {"Newsd-As-Of": datetime.now(UTC).isoformat()}
    await web("accounts/ISA%2FUK", "DELETE", headers=fresh, status=204)


async def test_an_import_does_only_what_was_previewed(web):
    file = "Symbol,Quantity\nAAPL,5\n"
    plan = (await web.json("imports?preview=true&account=ISA/UK", method="POST", data=file))["plan"]
    await web(f"imports?account=Other&plan={plan}", "POST", data=file, status=400)
    await web("positions", "POST", json=HELD, status=201)
    refused = await web(f"imports?account=ISA/UK&plan={plan}", "POST", data=file, status=400)
    assert "out of date" in refused.error
    assert [each["ticker"] for each in (await web.json("portfolio"))["positions"]] == ["NVDA"]
