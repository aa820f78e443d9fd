"""The shape of a board file: which fields each kind of square and card has, and their bounds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from moguls.engine.actions import MAX_CARDS, MAX_SQUARES, SquareNumber

Amount = Annotated[int, Meta(ge=0, le=1_000_000)]
Charge = Annotated[int, Meta(ge=1, le=1_000_000)]
Cost = Annotated[int, Meta(ge=2, le=1_000_000)]  # From 2, so that half of it is something.
Name = Annotated[str, Meta(max_length=40)]
DistrictId = Annotated[int, Meta(ge=1, le=MAX_SQUARES)]
Rents = Annotated[tuple[Amount, ...], Meta(min_length=1, max_length=MAX_SQUARES)]


class _Square(Struct, kw_only=True, tag_field="kind"):
    at: SquareNumber | None = None
    name: Name = ""


class Street(_Square, tag="street"):
    district: DistrictId
    price: Cost
    building: Cost
    rent: Annotated[tuple[Amount, ...], Meta(min_length=6, max_length=6)]


class Station(_Square, tag="station"):
    price: Cost


class Farm(_Square, tag="farm"):
    price: Cost


class Tax(_Square, tag="tax"):
    amount: Charge


class Payday(_Square, tag="payday"): ...


class Headline(_Square, tag="headline"): ...


class BlockParty(_Square, tag="block_party"): ...


class Jam(_Square, tag="jam"): ...


class Park(_Square, tag="park"): ...


class RoadWorks(_Square, tag="road_works"): ...


class _Card(Struct, kw_only=True, tag_field="effect"):
    id: str
    text: Annotated[str, Meta(max_length=200)] = ""


class Advance(_Card, tag="advance"):
    to: SquareNumber


class AdvanceToNext(_Card, tag="advance_to_next"):
    kind: Literal["street", "station", "farm", "tax", "park"]


class Back(_Card, tag="back"):
    steps: Annotated[int, Meta(ge=1, lt=MAX_SQUARES)]


class Repairs(_Card, tag="repairs"):
    home: Amount
    tower: Amount


class Collect(_Card, tag="collect"):
    amount: Charge


class Pay(_Card, tag="pay"):
    amount: Charge


class PayEach(_Card, tag="pay_each"):
    amount: Charge


class CollectFromEach(_Card, tag="collect_from_each"):
    amount: Charge


class ToJam(_Card, tag="jam"): ...


class GreenLight(_Card, tag="green_light"): ...


SquareEntry = Street | Station | Farm | Tax | Payday | Headline | BlockParty | Jam | Park | RoadWorks
CardEntry = (
    Advance | AdvanceToNext | Back | Repairs | Collect | Pay | PayEach | CollectFromEach | ToJam | GreenLight
)
Cards = Annotated[tuple[CardEntry, ...], Meta(max_length=MAX_CARDS)]


class DistrictEntry(Struct):
    id: DistrictId
    name: Name = ""
    colour: str | None = None


class BoardFile(Struct):
    squares: Annotated[tuple[SquareEntry, ...], Meta(min_length=4, max_length=MAX_SQUARES)]
    districts: Annotated[tuple[DistrictEntry, ...], Meta(max_length=MAX_SQUARES)] = ()
    headline: Cards = ()
    block_party: Cards = ()
    payday: Amount = 200
    toll: Amount = 50
    station_rent: Rents = (25, 50, 100, 200)
    farm_rent: Rents = (4, 10)
