import pytest
import trio
from trio.testing import MockClock

from tests.support.world import open_world


@pytest.fixture
async def world(request):
    """A node on the mock clock, set up by the test's `config` mark. Its clients need not answer pings."""
    assert isinstance(trio.lowlevel.current_clock(), MockClock)
    mark = request.node.get_closest_marker("config")
    async with open_world(**{"ping_interval_s": 1e6, **(mark.kwargs if mark else {})}) as world:
        await trio.sleep(1e-7)  # The first sweep counts the guests, and should end before any arrives.
        yield world


def run_on_the_mock_clock(test, clock, **options):
    return trio.run(test, clock=clock or MockClock(autojump_threshold=0), **options)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """pytest-trio finds a clock only among a test's own arguments, so a fixture cannot bring one."""
    for item in items:
        if "world" in item.fixturenames:
            item.get_closest_marker("trio").kwargs["run"] = run_on_the_mock_clock
