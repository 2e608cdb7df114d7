import yarps_sim as ys


def test_a_group_is_headed_with_its_count_as_written():
    rat = {"attack": "D4", "hit_points": 3}
    foes = {"Rat": rat | {"count": "D4+1"}, "Bat": rat | {"count": 3}, "Cat": rat | {"count": 0}, "Gnat": rat}
    text = repr(ys.sheet({"system": "eldritch", "foes": foes}))
    for heading in ("Rat ×(D4+1) (foes)", "Bat ×3 (foes)", "Cat ×0 (foes)", "Gnat (foes)"):
        assert heading in text


def test_new_prices_count_on_a_sheet_though_not_in_the_fight():
    changes = {"rules.costs.each.Speed": [-20, -10, -5, 0, 4, 7, 10], "rules.weapons.staff": 2}
    assert "Nobody here uses rules.weapons.staff:" in ys.sheet("bandits", set=changes).to_markdown()
    assert "Nobody here uses rules.costs" in ys.fight("bandits", set=changes).to_markdown()
