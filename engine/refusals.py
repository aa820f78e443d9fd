"""Why the game refuses an action: a stable code, and a sentence for the player."""

from enum import StrEnum


class Reason(StrEnum):
    """The value is the code. `message` is the sentence."""

    message: str

    def __new__(cls, code: str, message: str = "") -> "Reason":
        member = str.__new__(cls, code)
        member._value_ = code
        member.message = message
        return member

    GAME_OVER = "game_over", "The game is over."
    NO_SUCH_SEAT = "no_such_seat", "There is no such seat in this game."
    OUT_OF_RANGE = "out_of_range", "A number in the action is out of range."
    PLAYER_OUT = "player_out", "You are out of the game."
    NOT_YOUR_TURN = "not_your_turn", "It is not your turn."
    MUST_ROLL = "must_roll", "You cannot do that now: it is your roll."
    MUST_BUY_OR_PASS = "must_buy_or_pass", "Buy this square or pass first."
    MUST_SETTLE_DEBT = "must_settle_debt", "You have a debt to settle first."
    MUST_END_TURN = "must_end_turn", "Your move is done: you can manage, trade or end your turn."
    AWAITING_DEBTOR = "awaiting_debtor", "Another player has a debt to settle first."
    NOT_ENOUGH_CASH = "not_enough_cash", "You do not have enough cash."
    NOT_JAMMED = "not_jammed", "You are not in the Traffic Jam."
    NO_GREEN_LIGHT = "no_green_light", "You have no Green Light card."
    CAN_STILL_PAY = "can_still_pay", "You can cover this debt, by selling and mortgaging if need be."
    NO_SUCH_SQUARE = "no_such_square", "There is no such square on this board."
    NOT_YOUR_SQUARE = "not_your_square", "You do not own that square."
    NOT_A_STREET = "not_a_street", "Only streets can be built on."
    DISTRICT_INCOMPLETE = "district_incomplete", "You need every street in the district to build."
    DISTRICT_MORTGAGED = "district_mortgaged", "Pay off the district's mortgages before you build."
    DISTRICT_BUILT_UP = "district_built_up", "That district's buildings must be sold first."
    FULLY_BUILT = "fully_built", "That street already has a tower."
    BUILD_EVENLY = "build_evenly", "Build evenly: another street in the district has fewer buildings."
    SELL_EVENLY = "sell_evenly", "Sell evenly: another street in the district has more buildings."
    NOTHING_BUILT = "nothing_built", "Nothing is built on that square."
    ALREADY_MORTGAGED = "already_mortgaged", "That square is already mortgaged."
    NOT_MORTGAGED = "not_mortgaged", "That square is not mortgaged."
    OFFER_OPEN = "offer_open", "An offer is waiting for its answer."
    NO_SUCH_OFFER = "no_such_offer", "That offer is not open."
    NOT_YOUR_OFFER = (
        "not_your_offer",
        "Only an offer's receiver can answer it, and only its maker withdraw it.",
    )
    BAD_PARTNER = "bad_partner", "Make the offer to another player who is still in the game."
    EMPTY_OFFER = "empty_offer", "The trade has nothing in it."
    NEGATIVE_AMOUNT = "negative_amount", "A trade cannot have less than nothing in it."
    SQUARE_REPEATED = "square_repeated", "The trade names a square twice."
    PARTNER_LACKS = "partner_lacks", "The other player does not have all that you ask for."
    DEBT_UNCOVERED = "debt_uncovered", "That trade would leave you unable to cover your debt."
    PARTNER_DEBT_UNCOVERED = (
        "partner_debt_uncovered",
        "That trade would leave the other player unable to cover their debt.",
    )
    OFFERS_REFUSED = "offers_refused", "That player takes no more offers from you this turn."
    COUNTER_WITH_NO_MORE = "counter_with_no_more", "You cannot both suggest terms and refuse further offers."


class Refused(Exception):
    """The action is against the rules, and nothing has changed."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.code: str = reason.value
        self.message = reason.message

    def __str__(self) -> str:
        return self.message
