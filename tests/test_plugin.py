import json
import re
from pathlib import Path


def test_the_phone_fixture_attaches_a_trace_to_a_failure(pytester, private_home):
    pytester.makepyfile("""
        def test_good(phone):
            phone.tap("Music")

        def test_bad(phone):
            phone.launch("demo.music")
            assert phone.exists("Podcasts")

        def test_without():
            assert True
    """)
    done = pytester.runpytest_subprocess("--phone", "demo", "--junitxml", "junit.xml")
    done.assert_outcomes(passed=2, failed=1)
    page = re.search(r"^report: (.*)$", done.stdout.str(), re.MULTILINE)[1]
    assert "Podcasts" in Path(page).read_text(encoding="utf-8")
    assert page in Path("junit.xml").read_text(encoding="utf-8")
    assert [json.loads(line)["cause"] for line in (private_home / "runs.jsonl").read_text().splitlines()] == [
        None,
        "test_failed",
    ]
    assert "no_adb" in pytester.runpytest_subprocess().stdout.str()
