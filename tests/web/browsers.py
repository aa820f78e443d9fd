"""Starting the browsers that are installed on the machine."""

import shutil

import pytest

from tests.web.tab import LAN_HOST


def _find(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip(f"no browser: install {names[0]} to test the web client")
    return path


def _chromium(playwright):
    flags = ["--no-proxy-server", f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1"]
    return playwright.chromium.launch(executable_path=_find("chromium", "chromium-browser"), args=flags)


def _firefox(playwright):
    """The channel makes Playwright speak WebDriver BiDi, so that it needs no patched build."""
    preferences = {
        "network.proxy.type": 0,
        "network.dns.localDomains": LAN_HOST,
        "ui.prefersReducedMotion": 1,  # BiDi cannot ask for this tab by tab.
    }
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=_find("firefox-esr", "firefox"), firefox_user_prefs=preferences
    )


LAUNCHERS = {"chromium": _chromium, "firefox": _firefox}

in_both_browsers = pytest.mark.parametrize("browser", LAUNCHERS, indirect=True)
