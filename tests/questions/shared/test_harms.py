from dataclasses import replace

import yarps_sim as ys
from yarps_sim.questions.shared.harms import harm_lines, large_harms


def points(value, error=1):
    return ys.Estimate(value / 100, (value - error) / 100, (value + error) / 100)


def test_a_harm_is_large_and_clear_and_goes_the_wrong_way():
    gaps = {"party": points(30), "any_death": points(22, 13), "any_down": points(-17), "wipe": points(4)}
    assert large_harms(gaps | {"unresolved": points(6, 7), "rounds": points(400)}) == ["any_death"]
    assert large_harms({"party": points(-5), "wipe": points(9)}) == ["party"]


def test_no_harmful_variant_is_left_out_of_a_long_list():
    rules = {f"rule {n}": {"any_death": points(n)} for n in range(20)}
    (line,) = harm_lines(rules, rules)
    assert line.startswith("Large harm: someone dies more often with rule 19 (+19.0 ±1.0 points)")
    assert line.count("rule") == 15


def test_a_playtest_shows_a_harm_that_the_correction_for_many_tests_would_hide():
    variants = {f"rule {n}": {"rules.outnumbering": True} for n in range(4)}
    result = ys.playtest("yarps", variants, fights=10, runs=100, workers=1, set={"rules.max_rounds": 5})
    safer = {"any_down": points(-17, 9), "any_death": points(22, 13)}
    last = result.variants[3]
    result.variants[3] = stances = replace(
        last, name="stances", changed=2, is_idle=False, difference=last.difference | safer, shown=("any_down",)
    )
    assert "someone dies +22.0 ±13.0 points" in result.verdict(stances)
    assert "More heroes die. Fewer go down." in result.findings(stances)[0]
    for lines in (result.document().verdict, result.essentials()):
        assert any(line.startswith("Large harm: someone dies more often with stances (+22.0") for line in lines)


def test_a_brief_report_still_shows_the_baseline_and_the_harm(tmp_path):
    section = {"command": "compare", "scenario": "ambush", "variants": ["more: foes.Orc.count=9"], "charts": []}
    study = {"brief": True, "sections": {"a": {**section, "text": "All is well."}}}
    ys.report(study, tmp_path / "a.md", runs=300, workers=1)
    text = (tmp_path / "a.md").read_text()
    assert "Baseline: party wins " in text and "Large change: the party wins less often with more (-" in text


def test_only_a_ranking_of_rules_speaks_of_harm(tmp_path):
    (tmp_path / "grim.toml").write_text("[rules]\nhit_points_scale = 1.5")
    variants = {"more": "foes.*.count=9", "grim": tmp_path / "grim.toml", "wounds": "rules.death_margin=1"}

    def named(answer, label):
        lines = " ".join(line for line in answer.essentials() if line.startswith(label))
        return {name for name in variants if f"{name} (" in lines}

    quick = {"runs": 300, "workers": 1}
    for answer in (
        ys.compare("ambush", variants, **quick),
        ys.playtest("eldritch", variants, "ambush", fights=0, **quick),
    ):
        assert named(answer, "Large harm") == {"grim", "wounds"} and named(answer, "Large change") == {"more"}
    alone = ys.compare("ambush", {"grim": variants["grim"]}, **quick)
    assert not named(alone, "Large harm") and named(alone, "Large change") == {"grim"}
