import pytest

from tests.engine.support.scene import Scene, owned


def rent_on(square, squares, **start):
    """What seat 0 pays seat 1 for landing there with a 3."""
    scene = Scene((1, 2), me={"at": square - 3, "cash": 2000}, squares=squares, **start).do("roll")
    assert (scene["phase"], sum(scene.cash)) == ("end", 3500)
    return 2000 - scene.cash[0]


def test_a_bare_street_charges_its_basic_rent():
    assert rent_on(39, owned(1, 39) | owned(0, 37)) == 50


def test_a_whole_bare_district_charges_double():
    assert rent_on(39, owned(1, 37, 39)) == 100


def test_a_mortgaged_neighbour_still_makes_the_district_whole():
    assert rent_on(39, owned(1, 39) | owned(1, 37, mortgaged=True)) == 100


def test_a_home_anywhere_in_the_district_ends_the_doubling():
    assert rent_on(39, owned(1, 39) | owned(1, 37, buildings=1)) == 50


@pytest.mark.parametrize(("buildings", "rent"), [(1, 200), (2, 600), (3, 1400), (4, 1700), (5, 2000)])
def test_rent_climbs_with_each_building(buildings, rent):
    assert rent_on(39, owned(1, 37, 39, buildings=buildings)) == rent


@pytest.mark.parametrize(("others", "rent"), [((), 25), ((15,), 50), ((15, 25), 100), ((15, 25, 35), 200)])
def test_stations_charge_by_the_number_owned_mortgaged_or_not(others, rent):
    assert rent_on(5, owned(0, 15, 25, 35) | owned(1, 5) | owned(1, *others, mortgaged=True)) == rent


def test_a_farm_charges_four_times_the_dice_and_both_ten_times():
    assert rent_on(12, owned(1, 12) | owned(0, 28)) == 12
    assert rent_on(12, owned(1, 12) | owned(1, 28, mortgaged=True)) == 30


@pytest.mark.parametrize("square", [5, 12, 39])
def test_a_mortgaged_square_and_your_own_charge_nothing(square):
    assert rent_on(square, owned(1, square, mortgaged=True)) == 0
    assert rent_on(square, owned(0, square)) == 0


def test_a_jammed_owner_collects_rent():
    assert rent_on(39, owned(1, 39), players={1: {"at": 10, "jam": True}}) == 50
