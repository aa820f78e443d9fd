// A Durable Object for each table, which inserts one row for each move. The runtime holds the
// updates back until that row is stored. The messages are those of ws.js.

import game from "./game.js";

export class Table {
  state = game.opening();
  seq = 0;
  sockets = [];

  constructor({ storage }) {
    this.sql = storage.sql;
    this.sql.exec("CREATE TABLE IF NOT EXISTS moves (seq INTEGER PRIMARY KEY, entry TEXT)");
  }

  fetch() {
    const [client, socket] = Object.values(new WebSocketPair());
    const seat = this.sockets.push(socket) - 1;
    socket.accept();
    socket.send(JSON.stringify({ type: "seated", seat }));
    socket.addEventListener("message", ({ data }) => this.act(seat, JSON.parse(data).id));
    socket.addEventListener("close", () => socket.close());
    return new Response(null, { status: 101, webSocket: client });
  }

  act(seat, id) {
    if (seat !== this.state.turn) return;
    const update = game.moveAsJson(this.state, seat, ++this.seq, id);
    this.sql.exec("INSERT INTO moves VALUES (?, ?)", this.seq, update);
    for (const each of this.sockets) each.send(update);
  }
}

export default {
  fetch: (request, { TABLES }) => TABLES.getByName(new URL(request.url).pathname).fetch(request),
};
