"""Lists the packages, which setuptools cannot discover under the `moguls.` prefix by itself."""

from setuptools import find_packages, setup

FOLDERS = ["engine*", "protocol*", "server*", "loadtest*"]

setup(packages=[f"moguls.{name}" for name in find_packages(include=FOLDERS, exclude=["loadtest.bench*"])])
