"""A player who does anything that the protocol allows, and whose connection fails in every way."""

from math import inf

from trio import current_time as now

from tests.support import frames
from tests.support.games import plain_move

DROPS = ("goodbye", "bare_close", "reload", "reset", "hang_up", "silence", "stall", "replace", "bad_frame")
_DROP_WEIGHTS = (2, 1, 2, 3, 1, 2, 3, 5, 1)


class Person:
    """`acts` has, by id, the actions sent with it. `removals` has the `(table, player)` asked for."""

    def __init__(self, name, run):
        self.name, self.player, self.token = name, None, None
        self.connection, self.connections = None, []
        self.acts, self.removals = {}, set()
        self.away_until = 0
        self._run, self._rng = run, run.rng

    def hear(self, connection, message):
        if message["type"] == "welcome" and connection is self.connection and self.player is None:
            self.player, self.token = message["player"], message["token"]
            self._run.oracle.people[self.player] = self

    def is_eager(self):
        """Whether the next step would be more than passing the time."""
        connection = self.connection
        if now() < self.away_until:
            return False
        if connection is None or connection.ended_at is not None or connection.line.stalled:
            return True
        idle = connection.asked_at is None and connection.acted_at is None
        return idle and (
            not connection.state or bool(connection.moves) or connection.state["phase"] == "over"
        )

    def step(self):
        connection = self.connection
        if now() < self.away_until:
            return
        if connection is None or connection.ended_at is not None:
            self._connect()
        elif connection.line.stalled:
            connection.flow()
        elif connection.asked_at is not None:
            return
        elif not connection.greeted:
            self._say_hello()
        elif connection.table is None:
            self._find_table()
        elif connection.info["status"] == "lobby":
            self._wait_in_lobby()
        elif connection.moves and connection.acted_at is None:
            self._move()
        elif self._run.stormy:
            self._pass_the_time()

    def drop(self):
        connection, rng = self.connection, self._rng
        if connection is None or connection.ended_at is not None or connection.line.stalled:
            return None
        [kind] = rng.choices(DROPS, _DROP_WEIGHTS)
        self._run.oracle.count(f"drop: {kind}")
        self._run.oracle.tell(connection, kind)
        grace_s = self._run.plan.grace_s
        self.away_until = now() + rng.choice([0, 0, 0.1, grace_s * rng.uniform(0.7, 1.1), grace_s + 2])
        match kind:
            case "stall":
                return connection.stall()
            case "replace" if self.token:
                self.away_until = 0
                return self._connect()
            case "goodbye" | "bare_close" | "reload":
                connection.close({"goodbye": 1000, "bare_close": None, "reload": 1001}[kind])
            case "hang_up":
                connection.line.hang_up()
            case "silence":
                connection.line.silent = True
            case "bad_frame":
                connection.line.write(
                    rng.choice([frames.frame(3), frames.frame(frames.BINARY, bytes(5000), mask=b"")])
                )
            case _:
                connection.line.cut()
        return connection.abandon()

    def go_home(self):
        self.away_until = inf
        for connection in self.connections:
            if connection.ended_at is None:
                if connection.line.stalled:
                    connection.flow()
                connection.close(self._rng.choice([1000, 1001]))

    def _connect(self):
        if connection := self._run.connect(self):
            self.connection = connection
            self.connections.append(connection)
            self._say_hello()

    def _say_hello(self):
        renamed = {"name": self.name + "!"} if self._rng.random() < 0.1 else {}
        self.connection.ask(
            "hello", **({"token": self.token, **renamed} if self.token else {"name": self.name})
        )

    def _settings(self):
        rng = self._rng
        return {
            "start_cash": 1000,
            "round_limit": rng.choice([1, 2, 3, 5]),
            "max_players": rng.choice([2, 3, 4]),
            "turn_seconds": rng.choice([0, 0.3, 1, 5]),
            "private": rng.random() < 0.2,
            "grace_seconds": rng.choice([0, 0, 1.5, 60]),
        }

    def _find_table(self):
        if not self._run.stormy:
            self.away_until = now() + 1
            return
        connection, rng, luck = self.connection, self._rng, self._rng.random()
        tables = [table for table in self._run.oracle.journal.tables.values() if table.live]
        lobbies = [table for table in tables if table.status == "lobby"]
        if luck < 0.15 and tables:
            connection.ask("watch", table=rng.choice(tables).id)
        elif luck < 0.21:
            connection.ask("quick_match")
        elif luck < 0.25:
            connection.ask(rng.choice(["list", "unlist"]))
        elif luck < 0.35:  # Most of these are refused.
            connection.ask("join", table=rng.choice([*(table.id for table in tables), "nowhere"]))
        elif luck < 0.95 and lobbies:
            connection.ask("join", table=rng.choice(lobbies).id)
        else:
            connection.ask("create", settings=self._settings())

    def _wait_in_lobby(self):
        connection, rng, luck = self.connection, self._rng, self._rng.random()
        seats, hosting = connection.info["seats"], connection.info.get("host") == self.player
        if not self._run.stormy or luck < 0.05:
            connection.ask("leave")
        elif hosting and len(seats) > 1 and luck > 0.5:
            connection.ask("start")
        elif luck < 0.12:
            connection.ask("add_bot", level=rng.choice(["easy", "normal"]))
        elif luck < 0.16:
            connection.ask("entropy", entropy=str(luck))
        elif luck < 0.19:
            connection.ask("configure", settings=self._settings())
        elif luck < 0.24:
            target = rng.choice(seats)["player"] if seats else "nobody"
            self.removals.add((connection.table, target))
            connection.ask("remove", player=target)
        elif luck < 0.30:
            self._find_table()
        else:
            self.away_until = now() + 0.2

    def _pass_the_time(self):
        connection, rng, luck = self.connection, self._rng, self._rng.random()
        state = connection.state
        playing = connection.seat is not None and not state["players"][str(connection.seat)]["out"]
        if state is None or not playing or state["phase"] == "over":
            if luck < 0.4:
                rematch = connection.seat is not None and luck < 0.25
                connection.ask("rematch", anew=luck < 0.1) if rematch else connection.ask("leave")
            elif luck < 0.7:
                self._find_table()
            else:
                self.away_until = now() + 0.5
        elif luck < 0.04:
            connection.ask("leave")
        elif luck < 0.07:
            self._act({"type": "resign"})
        elif luck < 0.3:
            connection.ask("chat", text="Good game") if luck < 0.2 else connection.ask("sync")
        elif luck < 0.6 and self.acts:  # As after a drop: the last move again, applied or not.
            connection.act(len(self.acts), self.acts[len(self.acts)][0])
        elif luck < 0.7:
            self._act({"type": rng.choice(["roll", "end_turn", "buy"])})
        elif luck < 0.8:
            connection.ask(rng.choice(["create", "quick_match", "rematch", "start", "add_bot"]))

    def _move(self):
        connection, rng, luck = self.connection, self._rng, self._rng.random()
        moves, state = connection.moves, connection.state
        endless = "round_limit" not in connection.info["settings"]
        if endless and (luck < 0.1 or not self._run.stormy):
            self._act({"type": "resign"})
        elif self._run.stormy and luck > 0.97:  # Long enough for the turn clock.
            self.away_until = now() + rng.choice([0.5, 3])
        elif moves.get("accept") and luck < 0.7:
            self._act({"type": "accept", "offer": state["offer"]["id"]})
        elif moves.get("offer") and luck < 0.15 and state["squares"]:  # All the cash, so that debts follow.
            square, deed = rng.choice(sorted(state["squares"].items()))
            give = {"cash": state["players"][str(connection.seat)]["cash"]}
            self._act(
                {"type": "offer", "to": deed["owner"], "give": give, "take": {"squares": [int(square)]}}
            )
        elif move := plain_move(connection):
            self._act(move)
        else:
            self.away_until = now() + 0.2

    def _act(self, action):
        rng, stormy = self._rng, self._run.stormy
        stale = stormy and self.acts and rng.random() < 0.04
        move_id = rng.randint(max(1, len(self.acts) - 2), len(self.acts)) if stale else len(self.acts) + 1
        self.acts.setdefault(move_id, []).append(action)
        for _ in range(rng.choice([2, 2, 8]) if stormy and rng.random() < 0.08 else 1):
            self.connection.act(move_id, action)
