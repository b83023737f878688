import json

import pytest

from tapwright.drivers.appium.capabilities import MAX_BYTES, read_capabilities, session_capabilities
from tapwright.errors import UsageError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it_and_bare_names_get_the_prefix(tmp_path, encoding):
    given = {"udid": "é", "platformName": "android", "cloud:options": {"a": 1}, "appium:options": {"systemPort": 1}}
    (path := tmp_path / "caps.json").write_text(json.dumps(given, ensure_ascii=False), encoding=encoding)
    expected = {"appium:udid": "é", "platformName": "android", "cloud:options": {"a": 1}, "appium:systemPort": 1}
    assert read_capabilities(path) == expected


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (None, "cannot be read"),
        (b"", "line 1 is not JSON"),
        (b'{\n"accessKey": "hunter2" "a": 1}', "line 2 is not JSON"),
        (b'{"a": "\xe9"}', "UTF-8"),
        (b"[]", "not a JSON object"),
        (b'{"a": NaN}', "JSON cannot hold"),
        (b'{"alwaysMatch": {}}', "top level"),
        (b'{"appium:options": 1}', "not an object"),
        (b'{"a":' * 50 + b"1" + b"}" * 50, "nested deeper"),
        (b"[" * 60_000, "not JSON"),
        (b" " * (MAX_BYTES + 1), "64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_problem(tmp_path, data, problem):
    path = tmp_path / "caps.json"
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(UsageError, match=rf"caps\.json: .*{problem}") as caught:
        read_capabilities(path)
    assert "hunter2" not in caught.value.message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("noReset", False),
        ("appium:noReset", "false"),
        ("fullReset", True),
        ("enforceAppInstall", True),
        ("uninstallOtherPackages", "*"),
        ("avdArgs", ["-wipe-data"]),
        ("browserName", "Chrome"),
        ("dontStopAppOnReset", False),
        ("forceAppLaunch", True),
        ("shouldTerminateApp", True),
        ("skipUnlock", False),
        ("unlockKey", "hunter2"),
        ("disableSuppressAccessibilityService", False),
        ("hideKeyboard", False),
        ("newCommandTimeout", 60),
        ("automationName", "Espresso"),
    ],
)
@pytest.mark.parametrize("block", [None, "appium:options", "cloud:options"])
def test_a_harmful_capability_is_refused_by_name_wherever_it_is(name, value, block):
    with pytest.raises(UsageError, match=f"`{name}`") as caught:
        session_capabilities({block: {name: value}} if block else {name: value}, None)
    assert "hunter2" not in caught.value.message


def test_the_session_does_not_expire_and_harmless_choices_are_kept():
    assert session_capabilities({}, None)["appium:newCommandTimeout"] == 0
    chosen = session_capabilities({"noReset": "true", "skipLogcatCapture": False, "newCommandTimeout": 3600}, "A")
    names = ("noReset", "skipLogcatCapture", "newCommandTimeout", "udid")
    assert [chosen[f"appium:{name}"] for name in names] == [True, False, 3600, "A"]


def test_two_names_for_the_phone_must_agree():
    with pytest.raises(UsageError, match="`udid` names another phone than B"):
        session_capabilities({"udid": "A"}, "B")
