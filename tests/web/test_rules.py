async def test_topics_and_ticker_rules_are_set_listed_and_removed(web, newsd):
    await web("topics", "POST", json={"name": "Jane Doe", "urgency": "alert"}, status=201)
    await web("ticker-rules/nvda", "PATCH", json={"move_percent": 7})
    assert newsd("topics", "list", "--json").json()[0]["terms"] == ["Jane Doe"]
    assert newsd("tickers", "list", "--json").json()[0]["move_percent"] == 7

    assert (
        "terms" in (await web("topics", "POST", json={"name": "x", "terms": []}, status=400)).error
    )
    await web("ticker-rules/NVDA", "PATCH", json={"move_percent": 0}, status=400)
    await web("ticker-rules/QZQZ", "PATCH", json={"move_percent": 5}, status=404)

    await web("topics", "POST", json={"name": "AI/ML"}, status=201)
    await web("topics/AI%2FML", "DELETE", status=204)
    await web("topics/jane%20doe", "DELETE", status=204)
    await web("ticker-rules/NVDA", "DELETE", status=204)
    await web("topics/jane%20doe", "DELETE", status=404)
    assert newsd.sql("SELECT * FROM rules") == []


async def test_a_topic_is_changed_key_by_key_and_each_change_can_be_undone(web):
    await web("topics", "POST", json={"name": "glp1", "urgency": "alert"}, status=201)
    keys = {"terms": ["Wegovy"], "urgency": None, "search": True, "query": "wegovy pill"}
    changed = await web.json("topics/GLP1", method="PATCH", json=keys)
    assert (changed["urgency"], changed["search"]) == (None, "wegovy pill")
    assert (await web.post("Wegovy wins approval"))["item"]["topics"] == ["glp1"]
    await web("topics/other", "PATCH", json={}, status=404)

    latest = (await web.json("changes"))[0]
    assert latest["summary"] == "change the topic glp1"
    await web(f"undo?id={latest['id']}", "POST")
    await web(f"undo?id={latest['id']}", "POST", status=409)
    assert (await web.json("topics"))[0]["urgency"] == "ALERT"
    assert not (await web.post("Wegovy is recalled in Spain"))["item"]["topics"]
