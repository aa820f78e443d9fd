// The floor: bare `ws`, one JSON message in and the same bytes out to each seat.

const { WebSocketServer } = require("ws");
const { opening, moveAsJson } = require("./game");
const { port, announce } = require("./listening");

const tables = new Map();
const server = new WebSocketServer({ host: "127.0.0.1", port }, () => announce(server));

server.on("connection", (socket, request) => {
  const name = request.url;
  if (!tables.has(name)) tables.set(name, { state: opening(), seq: 0, sockets: [] });
  const table = tables.get(name);
  const seat = table.sockets.push(socket) - 1;
  socket.send(JSON.stringify({ type: "seated", seat }));
  socket.on("error", () => socket.terminate());
  socket.on("close", () => tables.delete(name));
  socket.on("message", (data) => {
    const { id } = JSON.parse(data);
    const { state } = table;
    if (seat !== state.turn) return;
    const update = Buffer.from(moveAsJson(state, seat, ++table.seq, id));
    for (const each of table.sockets) each.send(update, { binary: false });
  });
});
