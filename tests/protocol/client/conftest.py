import pytest

from moguls.protocol.client import link
from tests.protocol.client.puppet import Puppet


@pytest.fixture
def puppet(monkeypatch):
    puppet = Puppet()
    monkeypatch.setattr(link, "_open_stream", puppet.open_stream)
    return puppet
