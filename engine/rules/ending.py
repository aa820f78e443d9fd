"""The end of the game, and everyone's place."""

from moguls.engine.documents import Ending
from moguls.engine.events import GameOver
from moguls.engine.rules.play import Play
from moguls.engine.rules.position import Outcome


def end_game(play: Play, reason: Ending) -> None:
    """Those still in rank by net worth, above those who are out, who rank by how long they lasted."""
    position = play.position
    scores = [
        (False, play.departed.index(player.seat)) if player.out else (True, position.worth(player.seat))
        for player in position.players
    ]
    places = tuple(1 + sum(other > score for other in scores) for score in scores)
    position.refusing = ()
    position.outcome = Outcome(reason, places)
    play.events.append(GameOver(tuple(seat for seat, place in enumerate(places) if place == 1), reason))
    play.enter("over")
