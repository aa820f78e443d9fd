import json
import re
import subprocess
import sys
from contextlib import closing

from moguls.server.cli.serve import command
from moguls.server.store.opening import open_store
from tests.server.observe.catalogue import ROOT
from tests.server.observe.scraping import scrape
from tests.server.store.writes import table
from tests.support.process import ServerProcess

DEPLOY = ROOT / "deploy"
ALERTS = (DEPLOY / "alerts.yml").read_text()
CONTAINERFILE = (DEPLOY / "Containerfile").read_text()
UNIT = (DEPLOY / "moguls.service").read_text()
PANELS = json.loads((DEPLOY / "grafana-dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]


def passes(*arguments):
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_promtool_accepts_the_alerts_and_each_fires_when_it_should(program):
    passes(program("promtool"), "check", "rules", DEPLOY / "alerts.yml")
    passes(program("promtool"), "test", "rules", DEPLOY / "alerts_test.yml")


def test_every_alert_has_a_test_and_advice():
    alerts = set(re.findall(r"alert: (\w+)", ALERTS))
    assert alerts == set(re.findall(r"alertname: (\w+)", (DEPLOY / "alerts_test.yml").read_text()))
    assert alerts == set(re.findall(r"(?m)^\| `(Moguls\w+)`", (ROOT / "docs/operations.md").read_text()))


def test_the_dashboards_queries_are_promql(program, tmp_path):
    rules = [
        {"record": f"r{n}", "expr": query.replace("$__rate_interval", "1m")}
        for n, query in enumerate(QUERIES)
    ]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(QUERIES)} rules found" in passes(
        program("promtool"), "check", "rules", tmp_path / "rules.yml"
    )


async def test_the_alerts_and_the_dashboard_use_only_metrics_that_are_served(world):
    served = {name.split()[0] for name in await scrape(world)}
    assert set(re.findall(r"moguls_(\w+)", ALERTS + " ".join(QUERIES))) <= served


async def test_promtool_finds_no_fault_in_the_metrics(program, world):
    page = (await world.http("/metrics"))[1]
    checking = [program("promtool"), "check", "metrics"]
    done = subprocess.run(checking, input=page, capture_output=True)  # noqa: ASYNC221
    assert (done.returncode, done.stderr) == (0, b"")


def test_systemd_finds_no_fault_in_the_unit(program, tmp_path):
    (tmp_path / "moguls.service").write_text(UNIT.replace("/opt/moguls/bin/moguls", sys.executable))
    assert "moguls" not in passes(program("systemd-analyze"), "verify", tmp_path / "moguls.service")


def test_the_unit_the_image_and_the_guide_set_only_variables_that_exist():
    guide = (ROOT / "docs/deployment.md").read_text()
    used = set(re.findall(r"(MOGULS_\w+)=", UNIT + CONTAINERFILE + guide))
    assert used <= {option.envvar for option in command.params}


def test_the_guides_backup_line_works_as_cron_runs_it(tmp_path):
    [line] = re.findall(r"```crontab\n(.*)\n```", (ROOT / "docs/deployment.md").read_text())
    job = line.split(maxsplit=6)[6].partition("%")[0]  # After the schedule and the user, and up to any %.
    job = job.replace("/opt/moguls/bin/moguls", f"{sys.executable} -m moguls.server")
    job = re.sub("/var/lib/moguls|/var/backups", str(tmp_path), job)
    with closing(open_store(str(tmp_path / "moguls.db"))) as store:
        store.commit([table("A")])
        subprocess.run(["/bin/sh", "-c", job], env={"PATH": "/usr/bin:/bin"}, check=True)
    [backup] = tmp_path.glob("moguls-????-??-??.db")
    with closing(open_store(str(backup))) as restored:
        assert restored.read("A").head == b"head"


def test_the_image_copies_every_package_and_its_health_check_tells_up_from_down():
    copied = {name for line in re.findall(r"(?m)^COPY ([^-].*) \S+$", CONTAINERFILE) for name in line.split()}
    assert all((ROOT / name).exists() for name in copied)
    assert set(re.findall(r'(?m)^"moguls\.\w+" = "(\w+)"', (ROOT / "pyproject.toml").read_text())) < copied
    assert set(re.findall(r"!(.+)", (DEPLOY / "Containerfile.dockerignore").read_text())) == copied

    check = [sys.executable, *json.loads(re.search("HEALTHCHECK CMD (.*)", CONTAINERFILE)[1])[1:]]
    with ServerProcess() as server:
        env = {"MOGULS_PORT": str(server.port)}
        assert subprocess.run(check, env=env).returncode == 0
    assert subprocess.run(check, env=env, capture_output=True).returncode == 1
