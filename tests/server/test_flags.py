"""A wrong flag or variable stops the start, with the cause."""

import socket
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from moguls.server.cli import serve
from tests.support.process import ServerProcess

CLAIMS = "--jwt-issuer i --jwt-audience a"
SECRET = "whsec_" + "c2Vj" * 8


@pytest.fixture
def configs(monkeypatch):
    """What the server would have started with."""
    configs = []
    monkeypatch.setattr(serve, "serve", configs.append)
    monkeypatch.setattr(serve, "logging_to_stdout", lambda *_: nullcontext())  # It changes all loggers.
    return configs


def start(*flags, **env):
    result = CliRunner().invoke(serve.command, flags, env=env, catch_exceptions=False)
    assert result.exit_code != 0
    return result.output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--port 70000", "70000 is not in the range"),
        ("--grace -1", "'-1' is not a number from 0"),
        ("--max-grace 30", "cannot be below --grace, which is 60"),
        ("--bot-delay nan", "'nan' is not a number"),
        ("--rate fast", "'fast' is not a number"),
        ("--ping-interval 0", "more than 0"),
        ("--origin example.com", "not an origin"),
        ("--trusted-proxy proxy", "does not appear to be an IPv4 or IPv6 network"),
        ("--advertise http://example.com", "not a URL such as wss://"),
        ("--admin-token short", "at least 16"),
        ("--jwt-key short", "at least 32 bytes"),
        ("--jwt-key nonsense --jwt-algorithm RS256", "not one for RS256"),
        ("--jwt-key-file missing.pem", "No such file"),
        ("--jwt-audience moguls", "need --jwt-key"),
        ("--jwt-algorithm RS256", "need --jwt-key"),
        ("--jwt-key /etc/moguls/keys/production-jwt-public.pem", "goes in --jwt-key-file"),
        ("--jwt-key " + "\udcff" * 40, "not UTF-8"),
        ("--jwks-url https://example.com/keys --jwt-issuer i", "needs --jwt-issuer and --jwt-audience"),
        ("--jwks-url https://example.com/keys --jwt-audience a", "needs --jwt-issuer and --jwt-audience"),
        (f"--jwks-url https://example.com/keys {CLAIMS} --jwt-audience=", "needs --jwt-issuer and"),
        (f"--jwks-url https://example.com/keys {CLAIMS} --jwt-algorithm HS256", "cannot be HS256"),
        (f"--jwks-url https://example.com/keys {CLAIMS} --jwt-key {'s' * 32}", "not both"),
        ("--jwt-key https://example.com/.well-known/jwks.json", "the URL as --jwks-url"),
        ("--webhook-url https://example.com/moguls", "both --webhook-url and --webhook-secret"),
        (f"--webhook-secret {SECRET}", "both --webhook-url and --webhook-secret"),
        ("--origin https://*.example.com", "no wildcards"),
        ("--origin htps://example.com", "did you mean https://"),
        ("--origin wss://example.com", "not an origin"),
        ("--origin https://bücher.example", "in ASCII"),
        ("--board missing.json", "missing.json: cannot be read"),
        ("--log-level loud", "'loud' is not one of"),
    ],
)
def test_a_wrong_flag_names_its_cause(configs, flags, cause):
    assert cause in start(*flags.split())


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.com/keys",
        "http://ann:hunter2@example.com/keys",
        "http://localhost.example.com/keys",
        "http://localhost@example.com/keys",
        "http://192.0.2.1/keys",
        "https:///keys",
        "https://example.com:99999/keys",
        "https://example.com:port/keys",
        "file:///keys.json",
    ],
)
def test_keys_come_only_over_https_or_from_this_machine(configs, url):
    output = start("--jwks-url", url, *CLAIMS.split())
    assert "has to be an https:// URL" in output
    assert "hunter2" not in output


@pytest.mark.parametrize(
    "url", ["https://example.com/a@b.com", "http://localhost:8080/k", "http://127.0.0.1/k", "http://[::1]/k"]
)
def test_a_key_url_is_taken_from_its_variable(configs, url):
    CliRunner().invoke(serve.command, CLAIMS, env={"MOGULS_JWKS_URL": url + "\n"})
    assert configs[0].sign_in.jwks_url == url


@pytest.mark.parametrize(
    ("url", "secret", "cause"),
    [
        ("", SECRET, "--webhook-url has to be a URL"),
        ("example.com/hunter2", SECRET, "--webhook-url has to be a URL"),
        ("ftp://ann:hunter2@example.com/", SECRET, "--webhook-url has to be a URL"),
        ("https://example.com:99999/", SECRET, "--webhook-url has to be a URL"),
        ("https://example.com:0/", SECRET, "--webhook-url has to be a URL"),
        ("https://example.com/", SECRET.removeprefix("whsec_"), "--webhook-secret has to be whsec_"),
        ("https://example.com/", SECRET[:-4], "at least 24 bytes"),
        ("https://example.com/", SECRET + "hunter2!", "in base64"),
        ("https://example.com/", SECRET + "€", "in base64"),
    ],
)
def test_a_wrong_webhook_is_named_but_not_repeated(configs, url, secret, cause):
    output = start("--webhook-url", url, "--webhook-secret", secret)
    assert cause in output
    assert "hunter2" not in output
    assert "c2Vj" not in output


def test_a_webhook_is_taken_from_its_variables_and_never_shown(configs):
    url = "https://ann:hunter2@example.com/moguls"
    CliRunner().invoke(serve.command, env={"MOGULS_WEBHOOK_URL": url, "MOGULS_WEBHOOK_SECRET": SECRET + "\n"})
    assert (configs[0].webhook.url, configs[0].webhook.secret) == (url, SECRET)
    assert "hunter2" not in repr(configs)
    assert SECRET not in repr(configs)


def test_a_wrong_variable_is_named():
    assert "MOGULS_GRACE" in start(MOGULS_GRACE="soon")


def test_the_path_of_a_secret_is_not_taken_for_the_secret(tmp_path):
    (tmp_path / "secret").write_text("s" * 32)
    assert "goes in --jwt-key-file" in start("--jwt-key", str(tmp_path / "secret"))


@pytest.mark.parametrize(
    "name", ["JWT_KEY", "JWT_KEY_FILE", "JWKS_URL", "METRICS_TOKEN", "ORIGIN", "STORE", "BOARD"]
)
def test_an_empty_variable_is_not_taken_for_an_absent_one(name):
    assert f"MOGULS_{name} is empty" in start(**{f"MOGULS_{name}": ""})


def test_a_flag_beats_an_empty_variable():
    with ServerProcess("--grace", 5, env={"MOGULS_GRACE": ""}) as server:
        assert server.get("/readyz")[0] == 200


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("MOGULS_JWT_SECRET_KEY", "MOGULS_JWT_KEY"),
        ("MOGULS_JWTKEY", "MOGULS_JWT_KEY"),
        ("MOGULS_JWKS", "MOGULS_JWKS_URL"),
        ("MOGULS_JWKS_URI", "MOGULS_JWKS_URL"),
        ("MOGULS_ORIGINS", "MOGULS_ORIGIN"),
        ("MOGULS_TRUSTED_PROXIES", "MOGULS_TRUSTED_PROXY"),
        ("MOGULS_GRCAE", "MOGULS_GRACE"),
        ("moguls_store", "MOGULS_STORE"),
    ],
)
def test_a_misspelt_variable_is_named_with_the_one_that_was_meant(name, meant):
    assert f"'{name}' is no setting. Did you mean {meant}?" in start(**{name: "1"})


def test_the_variables_of_other_programs_are_left_alone():
    names = "URL HOME ENV DEVEL VERSION TEST_KILLS SERVICE_HOST SERVICE_PORT PORT_8000_TCP"
    with ServerProcess(env={f"MOGULS_{name}": "1" for name in names.split()}) as server:
        assert server.get("/readyz")[0] == 200


def service_links(service):
    """What Kubernetes sets for a service with one port, which is named `http`."""
    links = {"SERVICE_HOST": "10.0.0.7", "SERVICE_PORT": "80", "SERVICE_PORT_HTTP": "80"}
    links |= dict.fromkeys(["PORT", "PORT_80_TCP"], "tcp://10.0.0.7:80")
    links |= {"PORT_80_TCP_PROTO": "tcp", "PORT_80_TCP_PORT": "80", "PORT_80_TCP_ADDR": "10.0.0.7"}
    return {f"{service.upper().replace('-', '_')}_{name}": value for name, value in links.items()}


@pytest.mark.parametrize("service", ["moguls", "moguls-db", "moguls-0", "moguls-jwks", "moguls2"])
def test_the_variables_of_a_kubernetes_service_are_not_settings(configs, service):
    links = service_links(service)
    CliRunner().invoke(serve.command, env=links)
    CliRunner().invoke(serve.command, env=links | {"MOGULS_PORT": "9000"})
    assert [config.port for config in configs] == [8000, 9000]
    assert "Did you mean MOGULS_PORT?" in start(**links, MOGULS_PROT="9000")
    assert "'eighty' is not a valid" in start(**links | {"MOGULS_PORT": "eighty"})


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(serve.CannotStart, match=f"port {port}: Address already in use"):
            serve.serve(serve.Config(port=port, store="memory"))


def test_variables_stand_in_for_flags():
    env = {"MOGULS_STORE": "memory", "MOGULS_METRICS_TOKEN": "m" * 16, "MOGULS_ORIGIN": "http://a, http://b"}
    with ServerProcess(env=env, defaults=()) as server:
        assert server.wait_for("server.listening")["store"] == "memory"
        assert server.get("/metrics")[0] == 401
        assert server.get("/metrics", {"Authorization": "Bearer " + "m" * 16})[0] == 200
