import os
import shutil

import pytest


@pytest.fixture(scope="session")
def program():
    def find(name):
        path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
        return path or pytest.skip(f"{name} is not installed")

    return find
