"""The database's format, as the steps that build it. A released step never changes: append another.

Nodes of the release before go on running through a rolling upgrade, so a step may add but not take away.
The functions hold no data: each migration replaces them all, and they must serve those nodes too.

A row of `nodes` is a lease, and its `epoch` is never used again. A table belongs to the lease whose epoch
it bears. Every write first locks the writer's lease, and tables change hands only after `revoke` has
deleted that lease, or their owner has stopped them and let them go. So a write either ends before the
next owner reads the journal, or does nothing.
"""

import psycopg
from psycopg.rows import TupleRow

from moguls.server.store.interface import StoreError

_MIGRATION_LOCK = int.from_bytes(b"Moguls")
_CREATE_SCHEMA = "CREATE SCHEMA IF NOT EXISTS moguls;"

_TABLES = """
    CREATE SCHEMA IF NOT EXISTS moguls;
    CREATE TABLE moguls.format (version integer NOT NULL);
    INSERT INTO moguls.format VALUES (0);

    CREATE TABLE moguls.nodes (
        epoch bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, expires timestamptz NOT NULL,
        report bytea, last_attempt bigint NOT NULL DEFAULT 0, last_claim bigint NOT NULL DEFAULT 0,
        taken text[]
    );
    CREATE TABLE moguls.tables (
        id text COLLATE "C" PRIMARY KEY, epoch bigint, status text NOT NULL, live boolean NOT NULL,
        saved_at float8 NOT NULL, head bytea NOT NULL, listing bytea
    );
    CREATE INDEX ON moguls.tables (epoch) WHERE live;
    CREATE INDEX ON moguls.tables (status, saved_at) WHERE live AND listing IS NOT NULL;
    CREATE INDEX ON moguls.tables (saved_at) WHERE NOT live;

    CREATE TABLE moguls.seats (player text COLLATE "C" PRIMARY KEY, table_id text COLLATE "C" NOT NULL);
    CREATE INDEX ON moguls.seats (table_id);

    CREATE TABLE moguls.journal (
        table_id text COLLATE "C", seq integer, entry bytea NOT NULL, PRIMARY KEY (table_id, seq)
    );
    CREATE TABLE moguls.checkpoints (
        table_id text COLLATE "C" PRIMARY KEY, seq integer NOT NULL, body bytea NOT NULL
    );
    CREATE TABLE moguls.guests (
        token_hash bytea PRIMARY KEY, player text COLLATE "C" NOT NULL, name text NOT NULL,
        seen_at float8 NOT NULL
    );
    CREATE INDEX ON moguls.guests (seen_at);

    CREATE TABLE moguls.boards (digest text PRIMARY KEY, body bytea NOT NULL);
"""
_SEVERAL_SEATS = """
    ALTER TABLE moguls.seats RENAME TO all_seats;
    ALTER TABLE moguls.all_seats DROP CONSTRAINT seats_pkey, ADD PRIMARY KEY (player, table_id),
        ADD is_out boolean NOT NULL DEFAULT false;
    -- Nodes of format 1 expect one seat for each player.
    CREATE VIEW moguls.seats AS SELECT DISTINCT ON (player) player, table_id
    FROM moguls.all_seats JOIN moguls.tables ON id = table_id
    ORDER BY player, is_out, status <> 'running', saved_at DESC, id;
"""
_WHO_PLAYED = """
    -- Nodes of earlier formats do not say who played, so the games that they finish are not `indexed`.
    ALTER TABLE moguls.tables ADD finished_at float8, ADD indexed boolean NOT NULL DEFAULT false;
    CREATE INDEX ON moguls.tables (id) WHERE status = 'finished' AND NOT indexed;
    CREATE TABLE moguls.played (
        table_id text COLLATE "C", player text COLLATE "C", finished_at float8 NOT NULL,
        PRIMARY KEY (table_id, player)
    );
    CREATE INDEX ON moguls.played (player, finished_at, table_id);
"""
_FOR_BACKENDS = """
    ALTER TABLE moguls.tables ADD feed_position bigint;
    CREATE UNIQUE INDEX ON moguls.tables (feed_position) WHERE feed_position IS NOT NULL;
    CREATE INDEX ON moguls.tables (finished_at, id) WHERE indexed AND feed_position IS NULL;
    CREATE TABLE moguls.feed (last_position bigint NOT NULL);
    INSERT INTO moguls.feed VALUES (0);

    CREATE TABLE moguls.outbox (
        table_id text COLLATE "C" PRIMARY KEY, queued_at float8 NOT NULL, due_at float8 NOT NULL,
        attempts integer NOT NULL
    );
    CREATE INDEX ON moguls.outbox (due_at);

    CREATE TABLE moguls.key_values (
        kind text COLLATE "C", key text COLLATE "C", value bytea NOT NULL, expires_at float8 NOT NULL,
        PRIMARY KEY (kind, key)
    );
    CREATE INDEX ON moguls.key_values (expires_at);
"""
_PACKED_GAMES = """
    CREATE TABLE moguls.packed (
        table_id text COLLATE "C", last_seq integer, moves bytea NOT NULL, PRIMARY KEY (table_id, last_seq)
    );
    ALTER TABLE moguls.packed ALTER moves SET STORAGE EXTERNAL;  -- It is compressed already.
    CREATE TABLE moguls.unpacked (
        table_id text COLLATE "C" PRIMARY KEY, due timestamptz NOT NULL DEFAULT now()
    );
    INSERT INTO moguls.unpacked SELECT id FROM moguls.tables WHERE NOT live;
    CREATE INDEX ON moguls.unpacked (due);
    -- The leases of the nodes that can read packed games. Nodes of earlier formats cannot.
    CREATE TABLE moguls.packing_nodes (epoch bigint PRIMARY KEY);
"""
MIGRATIONS = [_TABLES, _SEVERAL_SEATS, _WHO_PLAYED, _FOR_BACKENDS, _PACKED_GAMES]
FIRST_PACKED_FORMAT = MIGRATIONS.index(_PACKED_GAMES) + 1

_FUNCTIONS = """
    -- Ends the lease `leaving`, or with NULL the expired ones, and frees their tables.
    CREATE OR REPLACE FUNCTION moguls.revoke(leaving bigint) RETURNS bigint[] LANGUAGE plpgsql AS $$
    DECLARE ended bigint[];
    BEGIN
        WITH gone AS (
            DELETE FROM moguls.nodes WHERE coalesce(epoch = leaving, expires < now()) RETURNING epoch)
        SELECT coalesce(array_agg(epoch), '{}') INTO ended FROM gone;
        UPDATE moguls.tables SET epoch = NULL WHERE live AND epoch = ANY (ended);
        RETURN ended;
    END $$;

    -- Gives the lease some free tables. Asked again with the same `claim`, it names the same ones.
    CREATE OR REPLACE FUNCTION moguls.take(me bigint, claim bigint, most integer) RETURNS text[]
    LANGUAGE plpgsql AS $$
    DECLARE free text[];
    BEGIN
        IF EXISTS (SELECT FROM moguls.tables WHERE live AND epoch IS NULL) THEN
            PERFORM FROM moguls.nodes WHERE epoch = me AND last_claim < claim FOR UPDATE;
            IF FOUND THEN
                free := ARRAY(SELECT id FROM moguls.tables WHERE live AND epoch IS NULL
                              LIMIT most FOR UPDATE SKIP LOCKED);
                UPDATE moguls.tables SET epoch = me WHERE id = ANY (free);
                UPDATE moguls.nodes SET last_claim = claim, taken = free WHERE epoch = me AND free <> '{}';
            END IF;
        END IF;
        RETURN coalesce((SELECT taken FROM moguls.nodes WHERE epoch = me AND last_claim = claim), '{}');
    END $$;

    CREATE OR REPLACE FUNCTION moguls.forget(ids text[]) RETURNS integer LANGUAGE plpgsql AS $$
    BEGIN
        DELETE FROM moguls.tables WHERE id = ANY (ids);
        DELETE FROM moguls.all_seats WHERE table_id = ANY (ids);
        DELETE FROM moguls.played WHERE table_id = ANY (ids);
        DELETE FROM moguls.outbox WHERE table_id = ANY (ids);
        DELETE FROM moguls.unpacked WHERE table_id = ANY (ids);  -- This waits for a `pack` under way.
        DELETE FROM moguls.journal WHERE table_id = ANY (ids);
        DELETE FROM moguls.packed WHERE table_id = ANY (ids);
        DELETE FROM moguls.checkpoints WHERE table_id = ANY (ids);
        RETURN cardinality(ids);
    END $$;

    -- A closed table to pack, which no other node is given for a minute. None while an older node runs.
    CREATE OR REPLACE FUNCTION moguls.next_to_pack(me bigint) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE taken text;
    BEGIN
        INSERT INTO moguls.packing_nodes VALUES (me) ON CONFLICT DO NOTHING;
        DELETE FROM moguls.packing_nodes WHERE epoch NOT IN (SELECT epoch FROM moguls.nodes);
        IF EXISTS (SELECT epoch FROM moguls.nodes EXCEPT SELECT epoch FROM moguls.packing_nodes) THEN
            RETURN NULL;
        END IF;
        UPDATE moguls.unpacked SET due = now() + interval '1 minute' WHERE table_id = (
            SELECT table_id FROM moguls.unpacked WHERE due <= now() ORDER BY due LIMIT 1
            FOR UPDATE SKIP LOCKED) RETURNING table_id INTO taken;
        RETURN taken;
    END $$;

    -- Puts `packed_row` in place of the moves up to `until`, unless an erasure has changed them meanwhile.
    CREATE OR REPLACE FUNCTION moguls.pack(id text, until integer, digest bytea, packed_row bytea)
    RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
        UPDATE moguls.unpacked SET due = now() WHERE table_id = id;
        IF NOT FOUND THEN RETURN; END IF;
        IF digest = (SELECT sha256(string_agg(entry, '' ORDER BY seq)) FROM (
            SELECT seq, entry FROM moguls.journal WHERE table_id = id AND seq <= until FOR UPDATE) AS locked)
        THEN
            DELETE FROM moguls.journal WHERE table_id = id AND seq <= until;
            -- A row that is there already has these moves, which a repeated commit brought again.
            INSERT INTO moguls.packed VALUES (id, until, packed_row) ON CONFLICT DO NOTHING;
        END IF;
        DELETE FROM moguls.unpacked
        WHERE table_id = id AND NOT EXISTS (SELECT FROM moguls.journal WHERE table_id = id);
    END $$;

    -- Gives the next positions in the feed to games that have been committed, and returns how many.
    -- Numbers drawn by the nodes' own commits could appear out of order, or make them wait for each other.
    CREATE OR REPLACE FUNCTION moguls.extend_feed(most integer) RETURNS integer LANGUAGE plpgsql AS $$
    DECLARE reached bigint; ids text[];
    BEGIN
        IF NOT EXISTS (SELECT FROM moguls.tables WHERE indexed AND feed_position IS NULL) THEN
            RETURN 0;
        END IF;
        SELECT last_position INTO reached FROM moguls.feed FOR UPDATE;
        ids := ARRAY(SELECT id FROM moguls.tables WHERE indexed AND feed_position IS NULL
                     ORDER BY finished_at, id LIMIT most FOR UPDATE SKIP LOCKED);
        UPDATE moguls.tables SET feed_position = reached + array_position(ids, id) WHERE id = ANY (ids);
        UPDATE moguls.feed SET last_position = reached + cardinality(ids);
        RETURN cardinality(ids);
    END $$;

    -- Everything but moves. Returns the tables that are another lease's.
    CREATE OR REPLACE FUNCTION moguls.save(me bigint, batch jsonb) RETURNS text[] LANGUAGE plpgsql AS $$
    DECLARE
        dropped text[] := ARRAY(SELECT jsonb_array_elements_text(batch -> 'dropped'));
        named text[] := ARRAY(SELECT jsonb_array_elements(batch -> 'saved') ->> 'table');
        saved text[];
    BEGIN
        IF dropped <> '{}' THEN
            PERFORM moguls.forget(ARRAY(
                SELECT id FROM moguls.tables WHERE id = ANY (dropped) AND epoch = me));
        END IF;
        WITH written AS (
            INSERT INTO moguls.tables AS t
            SELECT "table", me, status, live, saved_at, decode(head, 'base64'), decode(listing, 'base64'),
                CASE WHEN status = 'finished' THEN saved_at END, coalesce(played <> '{}', false)
            FROM jsonb_to_recordset(batch -> 'saved') AS (
                "table" text, status text, live boolean, saved_at float8, head text, listing text,
                played text[])
            ON CONFLICT (id) DO UPDATE SET (status, live, saved_at, head, listing)
                = (excluded.status, excluded.live, excluded.saved_at, excluded.head, excluded.listing),
                indexed = t.indexed OR excluded.indexed,
                finished_at = CASE WHEN t.status = 'finished' THEN coalesce(t.finished_at, t.saved_at)
                                   ELSE excluded.finished_at END
            WHERE t.epoch = me RETURNING id)
        SELECT coalesce(array_agg(id), '{}') INTO saved FROM written;

        DELETE FROM moguls.all_seats WHERE table_id = ANY (saved);
        INSERT INTO moguls.all_seats SELECT player, "table", coalesce(player = ANY ("out"), false)
        FROM jsonb_to_recordset(batch -> 'saved')
            AS ("table" text, live boolean, members text[], "out" text[]), unnest(members) AS player
        WHERE live AND "table" = ANY (saved);

        INSERT INTO moguls.played
        SELECT "table", player, (SELECT finished_at FROM moguls.tables WHERE id = "table")
        FROM jsonb_to_recordset(batch -> 'saved') AS ("table" text, played text[]), unnest(played) AS player
        WHERE "table" = ANY (saved) ON CONFLICT DO NOTHING;

        INSERT INTO moguls.unpacked SELECT "table"
        FROM jsonb_to_recordset(batch -> 'saved') AS ("table" text, live boolean)
        WHERE NOT live AND "table" = ANY (saved) ON CONFLICT DO NOTHING;

        INSERT INTO moguls.outbox SELECT "table", due_at, due_at, 0
        FROM jsonb_to_recordset(batch -> 'webhooks') AS ("table" text, due_at float8)
        WHERE "table" = ANY (saved) ON CONFLICT DO NOTHING;

        INSERT INTO moguls.guests SELECT decode(token_hash, 'base64'), player, name, seen_at
        FROM jsonb_to_recordset(batch -> 'guests')
            AS (token_hash text, player text, name text, seen_at float8)
        ON CONFLICT (token_hash) DO UPDATE SET (name, seen_at) = (excluded.name, excluded.seen_at);
        INSERT INTO moguls.boards SELECT key, decode(value, 'base64') FROM jsonb_each_text(batch -> 'boards')
        ON CONFLICT DO NOTHING;

        RETURN ARRAY(SELECT id FROM moguls.tables WHERE id = ANY (named || dropped) AND id <> ALL (saved));
    END $$;

    -- One group commit. Returns the tables that were left out, or NULL if the lease is gone.
    CREATE OR REPLACE FUNCTION moguls.append(
        me bigint, attempt bigint, batch jsonb,
        ids text[], seqs integer[], entries bytea[], checkpoints bytea[]
    ) RETURNS text[] LANGUAGE plpgsql AS $$
    DECLARE fenced text[] := '{}';
    BEGIN
        -- An attempt that the node gave up on may still arrive, and must not undo a later one.
        UPDATE moguls.nodes SET last_attempt = attempt WHERE epoch = me AND last_attempt <= attempt;
        IF NOT FOUND THEN RETURN NULL; END IF;
        IF batch IS NOT NULL THEN fenced := moguls.save(me, batch); END IF;
        fenced := fenced || ARRAY(
            SELECT moved FROM unnest(ids) AS moved
            WHERE me IS DISTINCT FROM (SELECT epoch FROM moguls.tables WHERE id = moved));

        -- A move that is there already comes from an attempt whose outcome the node never learnt.
        INSERT INTO moguls.journal SELECT * FROM unnest(ids, seqs, entries) AS moves (id, seq, entry)
        WHERE id <> ALL (fenced) ON CONFLICT DO NOTHING;
        IF array_remove(checkpoints, NULL) <> '{}' THEN
            INSERT INTO moguls.checkpoints AS c
            SELECT DISTINCT ON (id) * FROM unnest(ids, seqs, checkpoints) AS moves (id, seq, body)
            WHERE body IS NOT NULL AND id <> ALL (fenced) ORDER BY id, seq DESC
            ON CONFLICT (table_id) DO UPDATE SET (seq, body) = (excluded.seq, excluded.body)
            WHERE excluded.seq > c.seq;
        END IF;
        RETURN fenced;
    END $$;
"""


def format_of(connection: psycopg.Connection[TupleRow]) -> int:
    """The database's format version; 0 if it has no store. Refuses a newer one."""
    exists = "SELECT FROM pg_tables WHERE schemaname = 'moguls' AND tablename = 'format'"
    if not connection.execute(exists).rowcount:
        return 0
    [(version,)] = connection.execute("SELECT version FROM moguls.format").fetchall()
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The database has format {version}, from a newer Moguls; "
            f"this one reads up to format {len(MIGRATIONS)}. Upgrade Moguls."
        )
    return int(version)


def migrate(connection: psycopg.Connection[TupleRow]) -> None:
    """Bring the database to the newest format. Of nodes that start together, one does and the rest wait."""
    encoding = connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise StoreError(f"The database's encoding is {encoding}, but players' names need UTF8.")
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        version = format_of(connection)
        if 0 < version < len(MIGRATIONS):  # In the order of running nodes' writes, or the two could deadlock.
            connection.execute("LOCK TABLE moguls.tables")
        has_schema = connection.execute("SELECT FROM pg_namespace WHERE nspname = 'moguls'").rowcount
        for step in MIGRATIONS[version:]:
            # Even with IF NOT EXISTS it takes the right to create schemas, which our role need not have.
            connection.execute(step.replace(_CREATE_SCHEMA, "") if has_schema else step)
            connection.execute(_FUNCTIONS)
            connection.execute("UPDATE moguls.format SET version = version + 1")
