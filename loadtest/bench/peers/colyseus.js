// A Colyseus room with schema state. It patches after each move instead of every 50 ms, which
// would add to its latency, and carries events in the state, so that a move is one frame.

const { createServer } = require("node:http");
const { Room, Server } = require("@colyseus/core");
const { schema, t } = require("@colyseus/schema");
const { WebSocketTransport } = require("@colyseus/ws-transport");
const { SEATS, opening, move } = require("./game");
const { port, announce } = require("./listening");

const Player = schema({ cash: t.int32(), at: t.uint8() });
const State = schema({
  seq: t.uint32(),
  turn: t.uint8(),
  dice: t.array("uint8"),
  players: t.array(Player),
  told: t.string(),
});

class Table extends Room {
  maxClients = SEATS;
  patchRate = 2 ** 31 - 1; // The longest timer. With 0, each room would tick its clock 60 times a second.

  onCreate() {
    const { turn, dice, players } = opening();
    this.state = new State().assign({ seq: 0, turn, told: "" });
    this.state.dice.push(...dice);
    this.state.players.push(...players.map((player) => new Player().assign(player)));
    this.onMessage("act", (client) => {
      if (client.userData.seat !== this.state.turn) return;
      this.state.told = JSON.stringify(move(this.state, client.userData.seat));
      this.state.seq += 1;
      this.broadcastPatch();
    });
  }

  onJoin(client, { seat }) {
    client.userData = { seat };
  }
}

const http = createServer();
// The same ping interval as Moguls; the default of 3 s would cost Colyseus more.
const transport = new WebSocketTransport({ server: http, pingInterval: 15_000 });
const server = new Server({ transport, greet: false });
server.define("table", Table);
server.listen(port, "127.0.0.1").then(() => announce(http));
