import pytest

from tests.support.world import open_world


@pytest.fixture
async def world(request, autojump_clock):
    """A node on the mock clock, set up by the test's `config` mark. Its clients need not answer pings."""
    mark = request.node.get_closest_marker("config")
    async with open_world(**{"ping_interval_s": 1e6, **(mark.kwargs if mark else {})}) as world:
        yield world
