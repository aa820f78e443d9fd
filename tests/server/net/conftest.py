import pytest

from moguls.server.net.poller import HAS_EPOLL
from tests.support.world import open_world


@pytest.fixture(
    params=[True, False] if HAS_EPOLL else [False], ids=lambda epoll: "epoll" if epoll else "portable"
)
def use_epoll(request):
    return request.param


@pytest.fixture
async def live(request, use_epoll):
    """A node on real sockets and the real clock, once for each way of reading them."""
    mark = request.node.get_closest_marker("config")
    async with open_world(**(mark.kwargs if mark else {})) as world:
        world.listen(use_epoll=use_epoll)
        yield world
