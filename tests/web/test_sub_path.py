"""Every client, through a real nginx with the manual's recipe for a sub-path."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from moguls.engine.records import verify_record
from moguls.loadtest.running.preflight import find_socket
from tests.loadtest.running import loadtest
from tests.server.admin.calls import TOKEN
from tests.server.admin.test_page import sign_in
from tests.server.deploy.conftest import program  # noqa: F401
from tests.server.terminal.test_play import transcript
from tests.support.nginx import free_ports, running_nginx
from tests.support.process import TIMEOUT_S, ServerProcess
from tests.web.tab import ROOT

pytestmark = pytest.mark.slow

# The last two are not prefixes, but other names for the socket itself.
PATHS = ["/moguls/", "/moguls", "/moguls/ws", "/socket", "/socket/"]

GREET_IN_NODE = """
import { Client } from "./protocol/js/src/index.js";
const client = new Client({ url: process.argv[1], name: "Node" });
await client.connect();
console.log(client.me.name);
client.close();
"""


@pytest.fixture(scope="module")
def site(program, tmp_path_factory):  # noqa: F811
    nginx, (port, _) = program("nginx"), free_ports()
    recipe = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
    alias = recipe.partition("}")[0].replace(":8000/", ":8000/ws") + "}"
    aliases = "".join(alias.replace("/moguls/", f"= {path}") for path in PATHS[-2:])
    elsewhere = "location / { return 404; }"
    with ServerProcess("--admin-token", TOKEN) as server:
        locations = (recipe + aliases + elsewhere).replace(":8000", f":{server.port}")
        block = f"server {{ listen 127.0.0.1:{port}; {locations} }}"
        with running_nginx(nginx, tmp_path_factory.mktemp("nginx"), block, port):
            yield SimpleNamespace(server=server, http=f"http://127.0.0.1:{port}", ws=f"ws://127.0.0.1:{port}")


def test_the_page_plays_and_fetches_its_record_without_leaving_the_prefix(site, new_tab):
    ada, asked = new_tab(), []
    ada.page.on("request", lambda request: asked.append(request.url))
    link = ada.arrive(f"{site.http}/moguls/", "Ada").host()
    assert link.startswith(f"{site.http}/moguls/#table=")
    bo = new_tab().arrive(link.replace("/#", "#"), "Bo")
    ada.sees("2 of 12")
    ada.press("Start the game")
    expect(bo.dock).to_be_visible()
    bo.page.evaluate("import('./static/server/web/app/connection.js').then(({ client }) => client.leave())")
    ada.sees("The dice were fair")
    with ada.page.expect_download() as download:
        ada.page.get_by_role("link", name="Download record").click()
    verify_record(download.value.path().read_bytes())
    assert f"{site.http}/moguls/healthz" in asked
    assert [url for url in asked if not url.startswith((f"{site.http}/moguls/", "data:"))] == []


def test_the_admin_page_works_and_the_metrics_stay_private(site, new_tab):
    page = new_tab().page
    page.goto(f"{site.http}/moguls/admin/")
    sign_in(page)
    expect(page.locator("#nodes")).to_contain_text(site.server.ws_url)
    assert page.goto(f"{site.http}/moguls/metrics").status == 404


def test_a_page_on_another_origin_may_read_the_health_check(site, new_tab):
    page = new_tab().page
    page.goto(f"{site.http}/elsewhere")
    health = f"{site.server.http_url}/healthz"
    assert page.evaluate("async (url) => (await fetch(url)).text()", health) == "ok\n"


@pytest.mark.skipif(not shutil.which("node"), reason="no Node: install it to test the JavaScript client")
@pytest.mark.parametrize("path", PATHS)
def test_the_javascript_client_finds_the_socket(site, path):
    command = ["node", "--input-type=module", "-e", GREET_IN_NODE, site.ws + path]
    assert subprocess.check_output(command, cwd=ROOT, timeout=TIMEOUT_S) == b"Node\n"


@pytest.mark.parametrize("path", PATHS)
def test_the_terminal_and_its_python_client_find_the_socket(site, path):
    assert "In turn order" in transcript("quit\n", "--url", site.http + path)


@pytest.mark.parametrize("path", PATHS)
def test_the_load_tester_finds_the_socket(site, path):
    assert find_socket(site.ws + path) == site.ws + (path if "socket" in path else "/moguls/ws")


def test_the_load_tester_plays(site, tmp_path):
    outcome = loadtest(tmp_path, f"--url {site.http}/moguls/ --tables 1 --duration 1 --think 0")
    assert outcome.status == 0, outcome.output
