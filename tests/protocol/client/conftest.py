import pytest
from msgspec.structs import replace

from moguls.protocol.client import connection
from tests.protocol.client.puppet import Puppet


@pytest.fixture
def puppet(monkeypatch):
    puppet = Puppet()
    monkeypatch.setattr(connection, "_open_stream", puppet.open_stream)
    return puppet


@pytest.fixture(params=["with_refs", "without_refs"])
def either_server(request, monkeypatch):
    """A server that is sent no `ref` answers as one that ignores them does."""
    if request.param == "without_refs":
        send = connection.ClientConnection.send
        monkeypatch.setattr(
            connection.ClientConnection, "send", lambda self, message: send(self, replace(message, ref=None))
        )
