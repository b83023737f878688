"""What every driver must do, tried on the driver alone. The tests in tests/phone also run on each."""

import io

import pytest
from PIL import Image

from tapwright.android.keys import KEYS
from tapwright.errors import LinkError, StepError
from tapwright.geometry import Point
from tapwright.screen.selector import Selector
from tapwright.screen.target import locate


@pytest.fixture
def driver(every):
    return every.route.observe(every.resources, "the contract")


def seen(driver, label):
    return locate(driver.look().screen, Selector.of(label))


def test_it_is_the_driver_that_was_asked_for_and_knows_the_phone(every, driver):
    assert (driver.name, driver.device.api) == (every.route.driver, 34)
    assert driver.device.identity == every.adb().device.identity


def test_status_tells_the_app_the_display_the_keyboard_and_the_locks(every, driver):
    every.show("autofocus", delay=0)
    status = driver.status()
    assert (status.foreground, status.display, status.keyboard, status.awake) == (
        "test.lab",
        (0, 0, 1080, 2400),
        True,
        True,
    )
    assert driver.keyboard_shown()
    for kind in ("swipe", "secure"):
        every.virtual.lock(kind)
        assert driver.status().lock == kind
    every.virtual.unlock()
    every.virtual.prompt_fingerprint()
    assert driver.status().needs_owner
    every.virtual.doze()
    assert driver.status().awake is False
    assert every.virtual.ledger == []


def test_a_look_is_fresh_and_has_the_keyboard_over_it(every, driver):
    every.show("keyboard_tabs")
    field = seen(driver, "Search")
    driver.tap(field.point, field.node)
    assert seen(driver, "Profile").reason == '"Profile" is covered by the keyboard'
    assert every.virtual.taps == ["field:Search"]


def test_each_gesture_arrives_once_as_what_it_is(every, driver):
    every.show("gestures")
    report, archive = seen(driver, "Report"), seen(driver, "Archive")
    driver.drag(report.point, archive.point)
    driver.swipe(Point(900, 1800), Point(100, 1800), 0.2)
    photo = seen(driver, "Photo")
    driver.long_press(photo.point, photo.node)
    driver.keys([KEYS["back"]])
    assert [entry.kind for entry in every.virtual.ledger] == ["drag", "swipe", "long_press", "key"]


def test_text_is_entered_whole_or_refused_whole(every, driver):
    app = every.show("autofocus", delay=0)
    if driver.sets_text:
        assert driver.set_text(driver.look().screen.focused_field, "café 你好 😀")
        assert app.field.value == "café 你好 😀"
    else:
        with pytest.raises(StepError):
            driver.type_text("café")
        driver.type_text("a b")
        assert every.sent() == [("text", "a b")]


def test_apps_media_notifications_time_and_pictures(every, driver):
    with pytest.raises(StepError, match="app is not installed"):
        driver.find_app("no.such.app")
    driver.launch(*driver.find_app("demo.music"))
    assert driver.status().foreground == "demo.music"
    assert "demo.music" in [app.package for app in driver.apps()]
    every.virtual.app("demo.music").load("Blue Harbour", playing=True)
    (session,) = [one for one in driver.media() if one.active]
    assert (session.package, session.state, session.track[:26]) == (
        "demo.music",
        "playing",
        "Blue Harbour, The Lanterns",
    )
    every.virtual.notify("demo.messages", "Ana", "On my way", ["Reply"])
    (posted,) = [one for one in driver.notifications() if one.package == "demo.messages"]
    assert (posted.title, posted.text, posted.actions) == ("Ana", "On my way", ("Reply",))
    assert posted.updated == pytest.approx(driver.time(), abs=1)
    with Image.open(io.BytesIO(driver.screenshot())) as picture:
        assert picture.size == (1080, 2400)


def test_a_lost_phone_is_an_error_that_says_nothing_was_sent_and_it_can_be_had_back(every, driver):
    target = seen(driver, "Music")
    every.unplug()
    with pytest.raises(LinkError):
        driver.look()
    with pytest.raises(LinkError) as caught:
        driver.tap(target.point, target.node)
    assert caught.value.maybe_sent is False
    every.plug_in()
    assert driver.reconnect().look().screen.package == "demo.launcher"
    assert every.virtual.ledger == []
