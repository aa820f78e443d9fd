"""Boards of every size show their squares' names wherever there is room."""

import itertools

import pytest
from playwright.sync_api import expect

from moguls.engine import default_board
from tests.web.fake_table import FakeTable, owned
from tests.web.tab import DESKTOP, PHONE

SMALLEST_TYPE_PX = 8
LAPTOP = {"width": 1280, "height": 680}

# The names that are hidden, too small, or cut off by their own box, their face or their square.
UNREADABLE = """(names, smallest) => names.filter((name) => {
    const range = document.createRange();
    range.selectNodeContents(name);
    const size = parseFloat(getComputedStyle(name).fontSize);
    const upright = getComputedStyle(name).writingMode === "horizontal-tb";
    // A line's box is taller than its letters.
    const [slackX, slackY] = upright ? [0.5, size / 4] : [size / 4, 0.5];
    const text = range.getBoundingClientRect();
    const inside = (box) => text.left >= box.left - slackX && text.right <= box.right + slackX
        && text.top >= box.top - slackY && text.bottom <= box.bottom + slackY;
    const boxes = [name, name.parentElement, name.closest(".square")];
    const broken = [...name.textContent.matchAll(/\\S+/g)].some(({0: word, index}) => {
        const node = [...name.childNodes].find((child) => child.nodeType === Node.TEXT_NODE);
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        return range.getClientRects().length > 1;
    });
    const clipped = !boxes.every((box) => inside(box.getBoundingClientRect()));
    return !text.width || size < smallest || broken || clipped;
}).map((name) => name.textContent)"""


def board_of(size):
    """The built-in board's squares over and over, each lap with districts of its own."""
    document = default_board().document
    payday, *others = [dict(square) for square in document["squares"]]
    jam = next(square for square in others if square["kind"] == "jam")
    laps = (
        square | ({"district": square["district"] + 8 * lap} if "district" in square else {})
        for lap in itertools.count()
        for square in others
        if square is not jam
    )
    squares = [payday, *itertools.islice(laps, size - 2)]
    squares.insert(size // 4, jam)
    cards = [{"id": "gift", "effect": "collect", "amount": 10}]
    return {
        "squares": [square | {"at": at} for at, square in enumerate(squares)],
        "headline": cards,
        "block_party": cards,
        "station_rent": [25] * 16,
        "farm_rent": [4] * 8,
    }


def open_board(tab, server, board):
    """Nearly everything has an owner and much is built on, which leaves the names least room."""
    held = {}
    for square in board["squares"]:
        if (district := square.get("district")) and district % 8:
            held |= owned(district % 4, square["at"], buildings=(district + 3) % 6)
        elif square["kind"] in ("station", "farm"):
            held |= owned(square["at"] % 4, square["at"], mortgaged=square["at"] % 3 == 0)
    FakeTable(tab, server, start={"squares": held}, board=board)
    expect(tab.page.locator(".square")).to_have_count(len(board["squares"]))
    tab.page.evaluate("document.fonts.ready")


@pytest.mark.parametrize("window", [DESKTOP, LAPTOP], ids=["desktop", "laptop"])
@pytest.mark.parametrize("size", [24, 40, 52, 80, 120])
def test_every_name_can_be_read_on_a_computer(new_tab, server, size, window):
    tab = new_tab(window)
    open_board(tab, server, board_of(size))
    tab.inspect(f"names-of-{size}")
    names = tab.page.locator(".square .name")
    expect(names).to_have_count(size)
    assert names.evaluate_all(UNREADABLE, SMALLEST_TYPE_PX) == []


@pytest.mark.parametrize("size", [12, 24])
def test_a_small_board_has_names_on_a_phone_too(new_tab, server, size):
    tab = new_tab(PHONE)
    open_board(tab, server, board_of(size))
    tab.inspect(f"names-of-{size}")
    assert tab.page.locator(".square:not(.corner) .name").evaluate_all(UNREADABLE, SMALLEST_TYPE_PX) == []


@pytest.mark.parametrize("size", [40, 52, 80, 120])
def test_where_names_have_no_room_a_tap_tells_them(new_tab, server, size):
    tab = new_tab(PHONE)
    open_board(tab, server, board_of(size))
    tab.inspect(f"names-of-{size}")
    expect(tab.page.locator(".square:not(.corner) .name:visible")).to_have_count(0)
    tab.page.locator(".square[data-means='3']").click()
    expect(tab.dialog).to_contain_text("Kiln Yard")


@pytest.mark.parametrize("size", [40, 80, 120])
def test_a_long_name_is_set_smaller_and_an_endless_one_stays_in_its_square(new_tab, server, size):
    board = board_of(size)
    for at in (1, size // 4 + 1):
        board["squares"][at]["name"] = "Constitution Avenue"
        board["squares"][at + 2]["name"] = "W" * 40
    tab = new_tab()
    open_board(tab, server, board)
    tab.inspect(f"long-names-of-{size}")
    assert set(tab.page.locator(".square .name").evaluate_all(UNREADABLE, SMALLEST_TYPE_PX)) == {"W" * 40}
