"""A password in `--store` is never shown, however the URL is mistyped."""

import sys
import traceback

import pytest

from deploy.cluster.postgres import free_port
from moguls.server.store.interface import StoreError
from moguls.server.store.opening import describe, open_store
from tests.server.store.postgres import shared_postgres


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("postgresql://ann:hunter2@HERE/db", "Connection refused"),
        (" POSTGRES://ann:hunter2@HERE/db\r\n", "Connection refused"),
        ("postgresql://HERE/db?password=hunter2", "Connection refused"),
        ("postgresql://HERE/db?password=x@hunter2", "write @ as %40"),
        ("postgresql://ann:x@hunter2@HERE/db", "write @ as %40"),
        ("postgresql://ann:hunter2/x@HERE/db", "/ as %2F"),
        ("postgresql://ann:hunter2?x@HERE/db", "as %3F"),
        ("postgresql://ann:hunter2%zz@HERE/db", "write % as %25"),
        ("postgresql://ann:hunter2%ff@HERE/db", "write % as %25"),
        ("postgresql://ann:hunter2@HERE/db?colour=red", "unknown option"),
        ("postgresql://127.0.0.1:hunter2/db", "is not like"),
        ("postgresql:/ann:hunter2@HERE/db", "URL like postgresql://"),
        ("postgresql+psycopg://ann:hunter2@HERE/db", "URL like postgresql://"),
        ("mysql://ann:hunter2@HERE/db", "URL like postgresql://"),
        ("host=127.0.0.1 password=hunter2", "URL like postgresql://"),
    ],
)
def test_a_bad_location_is_explained_without_its_password(location, cause):
    location = location.replace("HERE", f"127.0.0.1:{free_port()}")
    with pytest.raises(StoreError, match=cause) as refusal:
        open_store(location)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value)) + describe(location)


def test_a_wrong_password_and_a_missing_database_are_named():
    server = shared_postgres()
    with pytest.raises(StoreError, match="password authentication failed") as refusal:
        open_store(server.url().replace(server.password, "hunter2"))
    assert "hunter2" not in str(refusal.value)
    with pytest.raises(StoreError, match='database "absent" does not exist'):
        open_store(server.url("absent"))


def test_a_location_is_shown_without_user_password_or_options():
    assert describe("postgresql://ann:pw@db:5433/moguls?sslmode=require") == "postgresql://db:5433/moguls"
    assert describe("what?/a@b.db") == "what?/a@b.db"


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"pip install 'moguls\[postgres\]'"):
        open_store(f"postgresql://127.0.0.1:{free_port()}/db")
