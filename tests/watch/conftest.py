import pytest

from tests.gym import open_gym


@pytest.fixture
def gym(monkeypatch):
    with open_gym(monkeypatch) as gym:
        yield gym
