"""The board is data: squares, districts and two decks."""

from moguls.engine.board.loading import board_from_json, default_board, parse_board
from moguls.engine.board.model import TOWER, Board, Card, District, Square

__all__ = ["TOWER", "Board", "Card", "District", "Square", "board_from_json", "default_board", "parse_board"]
