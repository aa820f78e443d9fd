"""Positions on the standard board for bots to play in. Seat 1 is the bot, unless a test says otherwise."""

from moguls.engine import Accept, EndTurn, Offer, Rules, Side
from moguls.engine.bots import make_bot
from moguls.engine.rules.position import Debt
from tests.engine.random_play import new_game

# The districts, cheapest first.
YARDS, HARBOUR, LIMELIGHT, SPICE = (1, 3), (6, 8, 9), (11, 13, 14), (16, 18, 19)
FOUNDRIES, SCHOLARS, ORCHARDS, HEIGHTS = (21, 23, 24), (26, 27, 29), (31, 32, 34), (37, 39)
DISTRICTS = (YARDS, HARBOUR, LIMELIGHT, SPICE, FOUNDRIES, SCHOLARS, ORCHARDS, HEIGHTS)
STATIONS = (5, 15, 25, 35)


def table(owned, *, players=4, cash=(), at=(), homes=(), mortgaged=(), turn=0, round=10, **rules):
    """A game in the phase `end`. `owned`, `cash` and `at` go by seat, and `homes` by district."""
    game = new_game(0, players, Rules(**rules))
    position = game.position
    heights = {square: height for district, height in dict(homes).items() for square in district}
    for seat, squares in owned.items():
        for square in squares:
            position.set_deed(square, seat, heights.get(square, 0), square in mortgaged)
    for player in position.players:
        player.cash = dict(cash).get(player.seat, 1000)
        player.at = dict(at).get(player.seat, 0)
    position.phase, position.turn, position.round = "end", turn, round
    return game


def owe(game, amount, to):
    game.position.phase = "debt"
    game.position.debt = Debt(game.turn, amount, to, "rent")


def choice(game, bot):
    return bot.choose(game.position, game.legal()[str(bot.seat)])


def move(game, seat, action, *bots):
    """Apply a move, and show it to the bots as a table does."""
    events = game.apply(seat, action)
    for bot in bots:
        bot.observe(game.position, events)


def offer(game, level, *, give=(), take=(), pay=0, ask=0, give_cards=0, take_cards=0):
    """Seat 0 makes an offer to a bot in seat 1, whose answer is applied and returned."""
    game.apply(0, Offer(1, Side(pay, tuple(give), give_cards), Side(ask, tuple(take), take_cards)))
    reply = choice(game, make_bot(level, 1, 0))
    game.apply(1, reply)
    return reply


def accepts(game, level, **terms):
    return isinstance(offer(game, level, **terms), Accept)


def rest_of_turn(game, bot):
    """The bot's moves up to `end_turn`, which is left unplayed. Its offers are declined."""
    made = []
    while not isinstance(action := choice(game, bot), EndTurn):
        made.append(action)
        game.apply(bot.seat, action)
        if game.offer_open:
            game.apply(game.awaited, game.fallback())
    return made
