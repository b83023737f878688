import pytest

from tapwright.screen.meaning import backs_out, commits, goes_up, waves_off


@pytest.mark.parametrize(
    ("labels", "meanings"),
    [
        (["Navigate up", "BACK", "Go back", "Zurück", "转到上一层级"], {goes_up, backs_out}),
        (["Close", "Cancel", "Schließen", "キャンセル"], {backs_out}),
        (["Not now", "No, thanks", "Skip", "Maybe later", "GOT IT!", "Dismiss", "Später", "跳过"], {waves_off}),
        (["Save", "Add to cart", "Copy link", "Like", "Play", "Skip track", "Änderungen speichern", "保存"], {commits}),
        (["Close account", "Cancel order", "Send"], {commits}),
        (["Back up", "Playlists", "Saved", "Address", "Settings", "Watch later", ""], set()),
    ],
)
def test_a_label_has_its_meanings_and_no_others(labels, meanings):
    found = {label: {test for test in (goes_up, backs_out, waves_off, commits) if test(label)} for label in labels}
    assert found == dict.fromkeys(labels, meanings)
