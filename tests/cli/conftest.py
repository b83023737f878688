import pytest

from tapwright.virtual import AdbServer, VirtualPhone


@pytest.fixture
def rack(monkeypatch):
    """An adb server, on real time, that commands find through the environment. It starts with phone-1."""
    with AdbServer(VirtualPhone("phone-1")) as server:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.port))
        yield server.phones
