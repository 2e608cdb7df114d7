import pytest

import yarps_sim as ys

WHOLE = {"rules.part_way": "none"}


def test_builds_keep_to_the_budget_and_follow_the_prices():
    found = ys.builds("eldritch", 14, keep={"weapon": "axe"}, runs=2000)
    assert found.search.complete and all(entrant.build.points <= 14 for entrant in found.entrants)
    assert "Axes" in found.ranked[0].build.name
    assert sum(entrant.share for entrant in found.entrants) == pytest.approx(1)
    assert [e.build.name for e in ys.builds("yarps", 50, set=WHOLE).ranked] == ["Superb, Speed 18", "Great, Speed 20"]
    assert [e.build.name for e in ys.builds("yarps", 50).ranked][:2] == ["Superb, Speed 18", "Superb +1, Speed 17"]
    cheap = ys.builds("yarps", 50, set={"rules.costs.skill": [0, 1, 2, 3, 4, 5, 6], **WHOLE})
    assert [entrant.build.name for entrant in cheap.ranked] == ["Superb, Speed 20"]
    assert ys.builds("yarps", 10, against="duel", set=WHOLE).ranked[0].build.name == "Good, Speed 1"


def test_builds_search_the_skill_beside_a_kept_one_and_health_in_a_series():
    assert ys.builds("yarps", 20, keep="skills.Poetry=1", set=WHOLE).ranked[0].build.name == "Great, Speed 3"
    assert (
        ys.builds("yarps", 20, keep=["skills.Poetry=1", "skills.Riding=1"], set=WHOLE).ranked[0].build.name
        == "Great, Speed 2"
    )
    foes = {"foes": {"Bandit": {"combat_skill": "Mediocre", "weapon": "spear", "armour": "normal"}}}
    friend = {"combat_skill": "Fair", "weapon": "sword", "armour": "normal"}
    day = {"system": "yarps", "party": {"A": {}, "B": friend}, "encounters": dict.fromkeys("XYZ", foes)}
    assert ys.builds("yarps", 6, against=day, for_="A").ranked[0].build.name == "Fair, Speed 1, Health 1"
