"""A watch's page in a real browser, judged by what the hub recorded."""

import time
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.consoles import HOSTILE
from tests.gym import open_gym
from tests.hubs import until
from tests.wrist import Wrist

# As another tab would.
FILL = """async steps => {
    const row = (values, id) => ({watch: "gym", status: "waiting", event: {id: `${id}`, type: "set", values}});
    await (await import("./store.js")).transact("readwrite", events => steps.map(row).map(one => events.add(one)));
    new BroadcastChannel("queue gym").postMessage("changed");
}"""
EARLIER_RELEASE = """async () => {
    const script = new Response("document.title = 'earlier'", {headers: {"Content-Type": "text/javascript"}});
    await (await caches.open(location.href)).put("main.js", script);
}"""


@pytest.fixture
def gym(monkeypatch):
    with open_gym(monkeypatch) as gym:
        yield gym


@pytest.fixture
def wrist(browser, gym):
    gym.watch()
    with Wrist(browser, gym.link()) as wrist:
        wrist.saved()
        yield wrist


def shows(wrist, selector, words):
    """As text, and with nothing wider than the screen."""
    expect(wrist.page.locator(selector)).to_contain_text(words)
    assert wrist.page.locator("img").count() == 0
    assert wrist.page.locator("html, main").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")


def sets(record):
    return [tuple(event["values"][name] for name in ("exercise", "set", "reps")) for event in record["events"]]


def test_it_works_with_no_network_then_sends_each_event_once_and_renews_its_files(wrist, gym):
    wrist.offline()
    wrist.reload()
    shows(wrist, "#status", "Bridge offline")
    shows(wrist, "#reason", "cannot reach the hub")
    shows(wrist, "#prompt", "No workout is under way")
    expect(wrist.page.get_by_role("button", name="Finish set")).to_be_disabled()
    wrist.press("More reps")
    wrist.page.dblclick("#log", delay=60)
    shows(wrist, "#step", "set 2")
    wrist.log("bench PRESS", 1, weight="62,5")
    wrist.reload()
    shows(wrist, "#step", "7/30")
    assert (wrist.waiting, wrist.step, gym.records()) == (2, ("Bench press", "2"), [])
    wrist.finish()
    assert (wrist.waiting, wrist.step) == (3, ("Squat", "1"))

    def lose_the_answer(route):
        gym.hub.http.post("/watches/gym/events", json=route.request.post_data_json, headers=route.request.headers)
        lost.append(route.request.post_data_json)
        route.abort()

    lost = []
    wrist.context.route("**/events", lose_the_answer, times=1)
    wrist.online()
    shows(wrist, "#tally", "All synced")
    (record,) = gym.records()
    assert [len(batch["events"]) for batch in lost] == [3]
    assert (sets(record), record["duplicates"]) == ([("Squat", 1, 6), ("Bench press", 1, 8)], [])
    assert (record["events"][1]["values"]["weight"], gym.get("state")["activity"]) == (62.5, None)

    wrist.page.evaluate(EARLIER_RELEASE)
    wrist.offline()
    wrist.reload()
    expect(wrist.page).to_have_title("earlier")
    wrist.online()
    wrist.reload()
    expect(wrist.page).to_have_title("gym")


def test_it_follows_the_phone_skips_what_anyone_logged_and_starts_over_at_the_end(wrist, gym):
    def post(**event):
        body = {"now_ms": 0, "events": [{"id": str(time.time_ns()), "time_ms": 0, **event}]}
        gym.hub.http.post("/watches/gym/events", json=body).raise_for_status()

    gym.phone.lock()
    wrist.press("Start workout")
    shows(wrist, "#outcome", "locked")
    gym.app.rest_seconds = 70
    gym.app.start()
    shows(wrist, "#status", "Live")
    expect(wrist.page.locator("#prompt")).to_be_hidden()
    post(type="set", values={"exercise": "SQUAT", "set": 2, "weight": 80, "reps": 5})
    shows(wrist, "#step", "set 3")
    wrist.press("Previous step")
    shows(wrist, "#log", "Log again")
    wrist.press("Previous step")
    wrist.press("Finish set")
    shows(wrist, "#fields [data-type=duration]", "1:0")
    shows(wrist, "#quality", "ok · notification")
    shows(wrist, "#step", "set 3")
    assert (len(gym.app.finished), wrist.page.text_content("#outcome")) == (1, "")

    wrist.press("Less reps")
    post(type="set", values={"exercise": "Squat", "set": 3, "weight": 80, "reps": 7})
    shows(wrist, "#step", "✓ set 3")
    assert wrist.page.input_value("[name=reps]") == "4"
    post(type="finish")
    shows(wrist, "#step", "set 1 · 1/30")


def test_with_a_wrong_clock_an_event_keeps_its_true_time_and_a_hung_connection_is_given_up(browser, gym):
    gym.watch()
    with Wrist(browser, gym.link(), prepare=lambda context: context.clock.install(time="2001-02-03")) as wrist:
        wrist.saved()
        hung = []
        wrist.context.route("**/about", lambda route: hung.append(route))
        wrist.context.route("**/events", lambda route: route.continue_() if hung else hung.append(route))
        wrist.log()
        until(lambda: wrist.waiting and hung)
        wrist.context.clock.fast_forward("10:00")
        shows(wrist, "#status", "Bridge offline")
        shows(wrist, "#tally", "All synced")
        for route in hung:
            route.abort()
    ((event,),) = (record["events"] for record in gym.records())
    assert 595 < time.time() - datetime.fromisoformat(event["time"]).timestamp() < 700


def test_a_long_queue_goes_in_order_in_batches_that_the_hub_takes_and_a_full_storage_is_said(wrist, gym):
    steps = [{"exercise": "Row" if n < 520 else "😀" * 900, "set": n, "weight": 1, "reps": 1} for n in range(600)]
    batches = []
    wrist.page.on("request", lambda request: request.method == "POST" and batches.append(request))
    wrist.page.evaluate(FILL, steps)
    until(lambda: wrist.waiting or batches)
    shows(wrist, "#tally", "All synced")
    assert [event["values"] for event in gym.records()[0]["events"]] == steps
    assert max(len(batch.post_data_json["events"]) for batch in batches) == 500
    assert max(len(batch.post_data_buffer) for batch in batches) < 200 * 1024

    wrist.page.evaluate("() => { IDBObjectStore.prototype.add = () => { throw new DOMException() } }")
    wrist.press("Log")
    shows(wrist, "#unlogged", "Not logged. This browser's storage is full")
    assert (wrist.waiting, wrist.step) == (0, ("Squat", "1"))


def test_on_cleartext_with_no_plan_it_logs_from_the_state_and_shows_markup_as_text(browser, gym):
    def hostile(text):
        text = text.partition("\nplan ")[0].replace('"Start workout"', f'"{HOSTILE}"')
        return text.replace("prompt: ", f"prompt: {HOSTILE}")

    gym.watch(hostile)
    with Wrist(browser, gym.link().replace("127.0.0.1", "hub.test")) as wrist:
        shows(wrist, "#offline", "needs HTTPS")
        for place in ("#prompt", "#commands"):
            shows(wrist, place, HOSTILE)
        gym.phone.notify("demo.workout", HOSTILE, "Set 2 of 5 · 7.5 kg × 9 · 1 done", ongoing=True)
        shows(wrist, "#fields", HOSTILE)
        wrist.press("Less reps")
        gym.phone.notify("demo.workout", "Row", "Set 3 of 5 · 7.5 kg × 9 · 1 done", ongoing=True)
        shows(wrist, "#fields", "Row")
        wrist.log()
        shows(wrist, "#tally", "All synced")
        assert wrist.step == ("Row", "3")
    assert sets(gym.records()[0]) == [(HOSTILE, 2, 8)]


def test_a_revoked_link_keeps_its_queue_for_the_next_and_a_rejected_event_stays_until_dismissed(wrist, gym):
    gym.hub.http.delete("/watches/gym/clients/wrist").raise_for_status()
    wrist.log()
    wrist.page.evaluate(FILL, [{"exercise": HOSTILE, "set": "many"}])
    wrist.reload()
    shows(wrist, "#status", "Link revoked")
    assert (wrist.waiting, gym.records()) == (2, [])
    wrist.page.goto(gym.link("another"))
    shows(wrist, "#rejected", HOSTILE)
    wrist.reload()
    shows(wrist, "#tally", "1 rejected")
    wrist.press("Dismiss")
    shows(wrist, "#tally", "All synced")
    assert sets(gym.records()[0]) == [("Squat", 1, 5)]
