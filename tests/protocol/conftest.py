import pytest

from tests.support.process import ServerProcess


@pytest.fixture(scope="package")
def server():
    with ServerProcess() as server:
        yield server
