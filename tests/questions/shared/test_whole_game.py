import pytest

import yarps_sim as ys

QUICK = {"runs": 100, "workers": 1}


@pytest.mark.parametrize(
    ("question", "arguments", "change"),
    [
        (ys.builds, {"system": "yarps", "budget": 4}, {"distance": 3}),
        (ys.prices, {"system": "yarps", "matchups": 300}, {"Surprised": "party"}),
        (ys.rate, {"scenario": "bandits", "mixes": 0}, {"foes.*.target": "weakest"}),
        (ys.rate, {"scenario": "yarps-party", "mixes": 0}, {"rules.hits_to_down": 2, "frontage": 2}),
    ],
)
def test_a_setting_that_would_be_passed_over_is_refused(question, arguments, change):
    with pytest.raises(ys.InputError, match="would change nothing"):
        question(**arguments, **QUICK, set=change)


def test_a_rules_file_that_changes_all_foes_is_refused_where_they_are_not_rated():
    tougher = {"*": {"hits_to_down": 3}}
    with pytest.raises(ys.InputError, match=r"foes\.\* would change nothing"):
        ys.rate("bandits", mixes=0, rules={"Foes": tougher}, **QUICK)
    before, after = (ys.rate("bandits", mixes=0, rules=rules, **QUICK) for rules in (None, {"party": tougher}))
    assert sum(one.rating or 0 for one in after.ratings) < sum(one.rating or 0 for one in before.ratings)


def test_a_row_of_a_roster_can_be_changed_as_that_error_says():
    scenario = {"include": ["yarps-party"], "rosters": ["yarps-bestiary"]}
    before, after = (
        {one.name: one.rating for one in ys.rate(scenario, mixes=0, set=change, **QUICK).ratings}["Ronin"]
        for change in ({}, {"bestiary.Ronin.hits_to_down": 3})
    )
    assert after > before
