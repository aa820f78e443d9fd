"""A cramped, costly board, on which rare things happen all the time."""

from functools import cache

from moguls.engine.board import board_from_json


def small_board_file():
    street = {
        "kind": "street",
        "district": 1,
        "price": 61,
        "building": 25,
        "rent": [9, 40, 90, 200, 400, 800],
    }
    return {
        "payday": 40,
        "station_rent": [70],
        "squares": [
            {"kind": "payday"},
            {"kind": "headline"},
            dict(street),
            dict(street),
            {"kind": "jam"},
            {"kind": "block_party"},
            {"kind": "station", "price": 100},
            {"kind": "park"},
            {"kind": "farm", "price": 80},
            {"kind": "tax", "amount": 120},
            {"kind": "road_works"},
        ],
        "headline": [
            {"id": "back", "effect": "back", "steps": 1},
            {"id": "lap", "effect": "advance", "to": 1},
            {"id": "green1", "effect": "green_light"},
            {"id": "green2", "effect": "green_light"},
            {"id": "treat", "effect": "pay_each", "amount": 40},
        ],
        "block_party": [
            {"id": "hat", "effect": "collect_from_each", "amount": 60},
            {"id": "green", "effect": "green_light"},
            {"id": "farm", "effect": "advance_to_next", "kind": "farm"},
            {"id": "storm", "effect": "repairs", "home": 20, "tower": 90},
        ],
    }


@cache
def small_board():
    return board_from_json(small_board_file())
