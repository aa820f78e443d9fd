import pytest

from tests.server.cluster.nodes import Guests


@pytest.fixture
async def guests():
    async with Guests() as guests:
        yield guests
