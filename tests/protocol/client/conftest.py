import pytest

from moguls.protocol.client import connection
from tests.protocol.client.puppet import Puppet


@pytest.fixture
def puppet(monkeypatch):
    puppet = Puppet()
    monkeypatch.setattr(connection, "_open_stream", puppet.open_stream)
    return puppet
