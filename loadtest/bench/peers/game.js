// A stand-in for the rules, so that every peer's update is about as big as one of Moguls.
// It checks whose turn it is, rolls, moves a token and charges rent. Nothing more.

const SEATS = 4;

const opening = () => ({
  turn: 0,
  dice: [1, 1],
  players: Array.from({ length: SEATS }, () => ({ cash: 1500, at: 0 })),
});

const die = () => 1 + Math.floor(Math.random() * 6);

// Changes `state` in place, and returns what the players must be told besides the state.
function move(state, seat, roll = die) {
  const player = state.players[seat];
  const dice = [roll(), roll()];
  const amount = 2 * (dice[0] + dice[1]);
  const next = (seat + 1) % SEATS;
  player.at = (player.at + dice[0] + dice[1]) % 40;
  player.cash -= amount;
  state.players[next].cash += amount;
  [state.dice[0], state.dice[1]] = dice;
  state.turn = next;
  return {
    events: [
      { type: "rolled", seat, dice },
      { type: "paid", payer: seat, payee: next, amount, reason: "rent" },
    ],
    legal: { [next]: { roll: true, offer: true, mortgage: [5, 12] } },
  };
}

// For the servers that have no format of their own for an update.
function moveAsJson(state, seat, seq, id) {
  const told = move(state, seat);
  const patch = { turn: state.turn, players: { [seat]: state.players[seat] } };
  return JSON.stringify({ type: "update", seq, id, patch, ...told });
}

module.exports = { SEATS, opening, move, moveAsJson };
