"""The contract of every driver, over the dial-in link."""

import pytest

from tapwright.errors import Cause
from tests.dial_in import DialInRig, impatient
from tests.drivers.test_contract import *  # noqa: F403
from tests.rig import fails


@pytest.fixture
def every(tmp_path, monkeypatch):
    impatient(monkeypatch, read=1.5, start=1.5)
    rig = DialInRig(tmp_path, monkeypatch)
    with rig.resources:
        yield rig


def test_what_needs_adb_says_that_it_is_unsupported(every, driver, tmp_path):
    for call, *arguments in [
        (driver.stop_app, "demo.music"),
        (driver.clear_data, "demo.music"),
        (driver.grant, "demo.music", "android.permission.CAMERA"),
        (driver.install, tmp_path / "an.apk"),
        (driver.logs, "demo.music", None),
        (driver.type_text, "a"),
        (driver.keys, [24]),
        (every.route.plain_adb, every.resources),
    ]:
        fails(Cause.UNSUPPORTED, call, *arguments)
    assert every.virtual.ledger == []
