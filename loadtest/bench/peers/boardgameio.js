// A boardgame.io game with its in-memory store, sending JSON patches, with undo turned off.

const { Server, Origins } = require("boardgame.io/server");
const { opening, move } = require("./game");
const { port, announce } = require("./listening");

const game = {
  name: "table",
  setup: opening,
  deltaState: true,
  disableUndo: true,
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    act: ({ G, playerID, random }) => {
      G.told = move(G, Number(playerID), () => random.D6());
    },
  },
};

Server({ games: [game], origins: [Origins.LOCALHOST] })
  .run({ port: { host: "127.0.0.1", port } })
  .then(({ appServer }) => announce(appServer));
