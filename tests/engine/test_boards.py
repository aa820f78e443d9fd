import pytest

from moguls.engine import BadFile, default_board, parse_board
from tests.engine.random_play import new_game, random_play
from tests.engine.support.edits import REMOVE, edited
from tests.engine.support.manual import example, page
from tests.engine.support.scene import Scene, as_file
from tests.engine.support.small_board import small_board, small_board_file


def test_the_built_in_board_has_forty_squares_and_two_decks_of_sixteen():
    board = default_board()
    assert [len(board.squares), *map(len, board.decks.values()), len(board.districts)] == [40, 16, 16, 8]
    assert sum(square.price for square in board.squares) == 5690


@pytest.mark.parametrize("board", [default_board(), small_board()])
def test_a_boards_document_reads_back_as_the_same_board(board):
    assert parse_board(as_file(board.document)).document == board.document


def test_names_texts_and_values_that_are_left_out_are_filled_in():
    board = small_board()
    street = board.squares[2]
    assert (street.name, street.mortgage, street.redeem, street.sale) == ("Street 2", 30, 33, 12)
    assert (board.decks["headline"]["back"].text, board.toll) == ("Go back 1 square.", 50)


def test_the_example_in_the_docs_can_be_played_and_its_fault_is_as_shown():
    board = parse_board(example("boards.md", "json").encode())
    game = new_game(1, 2, board=board)
    assert list(random_play(game, 1)) and game.over
    with pytest.raises(BadFile) as caught:
        parse_board(as_file(edited(board.document, "squares[3].rent[5]", REMOVE)))
    assert f"wharf.json: {caught.value}\n" in page("boards.md")


@pytest.mark.parametrize(
    ("place", "value", "fault"),
    [
        ("squares[2].price", "60", "squares[2].price: expected `int`, got `str`"),
        ("squares[2].price", 60.5, "squares[2].price: expected `int`, got `float`"),
        ("squares[2].price", -60, "squares[2].price: expected `int` >= 2"),
        ("squares[2].price", REMOVE, "squares[2]: object missing required field `price`"),
        ("squares[2].kind", "castle", "squares[2].kind: expected one of street, station"),
        ("squares[2].at", 3, "squares[2].at: squares are listed in order from 0: expected 2, got 3"),
        ("squares[2].name", "\x1b[2J", "squares[2].name: the text has the control character U+001B"),
        ("squares[2].nam", "Rope Walk", "squares[2].nam: unknown field; did you mean `name`?"),
        ("squares[0].kind", "park", "squares[0].kind: the first square must be `payday`"),
        ("squares[4].kind", "park", "squares: a board needs a `jam` square"),
        ("squares[7].kind", "jam", "squares[7].kind: square 4 is already the one `jam` square"),
        ("squares[8].kind", "station", "station_rent: 2 stations need a list of 2 rents, not 1"),
        ("squares[8].kind", "park", "block_party[2].kind: the board has no farm"),
        ("squares", lambda old: old * 11, "squares: there are 121, and the limit is 120"),
        ("districts", [{"id": 2}], "districts[0].id: no street is in district 2"),
        ("districts", [{"id": 1}, {"id": 1}], "districts[1].id: district 1 is listed twice"),
        ("districts", [{"id": 1, "colour": "red"}], "districts[0].colour: expected a colour such as #4fb3d9"),
        ("headline[1].id", "back", "headline[1].id: the id `back` is used twice"),
        ("headline[1].id", "a b", "headline[1].id: an id is 1 to 24 letters, digits, `_` or `-`"),
        ("headline[1].to", 11, "headline[1].to: there is no square 11; the last is 10"),
        ("headline[0].steps", 11, "headline[0].steps: 11 steps go right round a board of 11"),
        ("headline", lambda old: old[2:4], "headline: square 1 draws from this deck, so it needs a card"),
        ("headline", lambda old: old[1:4], "headline: every card can lead to another card square"),
    ],
)
def test_a_faulty_board_is_refused_with_the_place_and_the_cause(place, value, fault):
    with pytest.raises(BadFile) as caught:
        parse_board(as_file(edited(small_board_file(), place, value)))
    assert str(caught.value).startswith(fault)


def test_going_back_onto_payday_pays_nothing():
    scene = Scene((1, 2), board=small_board_file(), me={"at": 9}, headline=["back"]).do("roll")
    assert (scene[0]["at"], scene.cash[0]) == (0, 1540)


def test_a_roll_longer_than_the_board_pays_for_each_lap():
    scene = Scene((6, 6), board=small_board_file(), me={"at": 10}).do("roll")
    assert (scene[0]["at"], scene.cash[0]) == (0, 1580)


def test_the_longest_run_of_cards_that_a_board_allows_comes_to_an_end():
    def deck(to):
        chain = [{"id": f"c{n}", "effect": "advance", "to": to} for n in range(63)]
        return [*chain, {"id": "stop", "effect": "jam"}]

    squares = [{"kind": kind} for kind in ("payday", "jam", "headline", "block_party")]
    scene = Scene((1, 1), board={"squares": squares, "headline": deck(3), "block_party": deck(2)}).do("roll")
    assert scene.told.count("card_drawn") == 127
