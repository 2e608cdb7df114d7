import numpy as np
import pytest
from workloads import eldritch

import yarps_sim as ys

DUMMY = eldritch({"A": {"attack": "3", "hit_points": 50, "phase": "D8"}}, {"B": {"attack": "0", "hit_points": 30}})


def rounds(changes, source=DUMMY, **options):
    return ys.fight(source, set=changes, runs=options.pop("runs", 50), **options).rounds.mean.value


def test_settings_and_rolls_are_paths():
    @ys.house_rule("eldritch", "threat", rolls={"extra": "2"})
    def last_stand(threat, attacker, defender, rolls, *, below=5):
        return threat + rolls.extra * (defender.toughness < below) * attacker.named("a")

    assert [rounds({"rules.last_stand": on}) for on in (False, True)] == [10, 10]
    assert rounds({"rules.last_stand.below": 31}) == 6
    assert rounds({"rules.last_stand.below": 31, "rules.Last-Stand.extra": 12}) == 2
    with pytest.raises(ys.InputError, match="Did you mean 'below'"):
        rounds({"rules.last_stand.belw": 3})


def test_a_rule_keeps_paired_dice_replay_and_workers():
    @ys.house_rule("eldritch", "threat", rolls={"extra": "D6"})
    def idle(threat, rolls):
        return threat + 0 * rolls.extra

    comparison = ys.compare("ambush", {"idle": {"rules.idle": True}}, runs=70_000, workers=2)
    assert {gap.value for gap in comparison.variants[0].difference.values()} == {0}
    assert ys.replay("ambush", 3, set={"rules.idle": True}).events == ys.replay("ambush", 3).events


@pytest.mark.parametrize("factor", [40, 43, 11_000, 300_000_000])
def test_a_rule_cannot_overflow(factor):
    @ys.house_rule("eldritch", "threat")
    def mighty(threat):
        return threat * factor

    flow = ys.fight(DUMMY, set={"rules.mighty": True}, runs=10).rows("flow")
    assert flow[0]["mean"] == 3 * factor


def test_counters_outgrow_narrow_integers():
    @ys.house_rule("eldritch", "threat", counters={"swings": 100})
    def patient(threat, attacker):
        attacker.swings += 1
        return threat * 10 * (attacker.swings == 190)

    assert rounds({"rules.patient": True}) == 90


def test_rules_can_put_a_combatant_down_and_keep_him_up():
    @ys.house_rule("eldritch", "round_end")
    def poison(fighter, round):
        fighter.toughness[fighter.in_party == 1] -= 25 * (round > 2)

    @ys.house_rule("yarps", "after_hit", counters=["saved"])
    def second_wind(defender):
        defender.hits_left += defender.saved == 0
        defender.saved = 1

    result = ys.fight(DUMMY, set={"rules.poison": True}, runs=10)
    assert (result.rounds.mean.value, result.any_death.value) == (4, 1)
    twice = ys.fight("duel", set={"rules.hits_to_down": 2}, runs=2000)
    assert ys.fight("duel", set={"rules.second_wind": True}, runs=2000).outcomes == twice.outcomes


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (lambda threat, attacker: threat / 2, "fraction"),
        (lambda threat, attacker: None, "returned nothing"),
        (lambda threat, attacker: threat[:0], "shape"),
        (lambda threat, attacker: threat * 10**12, "past the limit"),
        (lambda threat, attacker: threat // 0, "divide by zero"),
        (lambda threat, attacker: threat if threat > 2 else 0, "np.where"),
        (lambda threat, attacker: attacker.toughnes, "Did you mean 'toughness'"),
        (lambda threat, attacker: setattr(attacker, "toughness", 1), "can change"),
        (lambda threat, attacker: attacker.toughness.__iadd__(1), "only what it returns"),
        (lambda threat, attacker: attacker.named("Aa"), "unknown combatant"),
        (lambda threat, attacker: np.full(threat.size, np.nan), "fraction"),
    ],
)
def test_a_mistake_names_the_rule(body, problem):
    ys.house_rule("eldritch", "threat", name="faulty")(body)
    with pytest.raises(ys.InputError, match=f"'faulty'.*{problem}"):
        rounds({"rules.faulty": True})


def test_a_bad_declaration_is_refused():
    with pytest.raises(ys.InputError, match="Did you mean 'threat'"):
        ys.house_rule("eldritch", "thret")(lambda threat: threat)
    with pytest.raises(ys.InputError, match="Did you mean 'attacker'"):
        ys.house_rule("eldritch", "threat")(lambda threat, atacker: threat)
    with pytest.raises(ys.InputError, match="unrepeatable"):
        ys.house_rule("eldritch", "threat")(lambda threat: threat + np.random.randint(6))
    with pytest.raises(ys.InputError, match="already a rule"):
        ys.house_rule("eldritch", "threat", name="wounds")(lambda threat: threat)


def test_the_solver_follows_a_rule_or_declines_it():
    @ys.house_rule("yarps", "margin", rolls={"luck": "D2"})
    def lucky(margin, attacker, rolls):
        return margin - rolls.luck * attacker.in_party

    @ys.house_rule("yarps", "margin")
    def tiring(margin, round):
        return margin - round

    assert ys.fight("duel", set={"rules.lucky": True}, exact=True).outcomes["party"].value == pytest.approx(
        0.4 / (1 - 0.6 * 0.3)
    )
    assert ys.fight("duel", set={"rules.tiring": True}).method == "simulated"
    with pytest.raises(ys.TooLarge, match="round's number"):
        ys.fight("duel", set={"rules.tiring": True}, exact=True)


def test_exploding_dice_and_other_prices():
    changes = {"rules.explode": ["mastery"], "rules.costs.specialization": [3, 7, 13, 20, 29]}
    swordsman = ys.sheet("swordsman", set=changes).combatants[0]
    assert (swordsman["attack"], swordsman["points"]) == ("D4+D8+D4!+3", 17)
    assert ys.sheet("duel", set={"rules.costs.skill": [0, 2, 4, 6, 9, 12, 15]}).combatants[1]["points"] == 9


def test_the_command_line_runs_code_only_from_a_plugin(yarps, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import yarps_sim as ys\n@ys.house_rule('yarps', 'margin')\ndef deadly(margin):\n    return margin + 9\n"
    )
    assert "--plugin" in yarps("fight", "duel", "--set", "rules.deadly=true").err
    assert "Party wins 100%" in yarps("fight", "duel", "--set", "rules.deadly=true", "--plugin", "mine.py").out


def test_conditions_add_up_and_subtract():
    @ys.house_rule("eldritch", "threat", rolls={"luck": "D6"})
    def counted(threat, attacker, rolls):
        bonus = attacker.toughness < 100
        bonus += threat > -100
        return threat + ((attacker.toughness < 200) + (rolls.luck > 0)) + bonus + ((threat < -100) - (threat > -100))

    @ys.house_rule("eldritch", "threat")
    def three(threat):
        return threat + 3

    first, second = (ys.fight("ambush", set={f"rules.{name}": True}, runs=300) for name in ("counted", "three"))
    assert first.tally == second.tally


def test_conditions_on_what_numpy_returns_add_up_too():
    @ys.house_rule("eldritch", "threat")
    def stepped(threat):
        level = np.where(threat > -100, 5, 0)
        return threat + ((level > 1) + (level > 2))

    @ys.house_rule("eldritch", "threat")
    def two(threat):
        return threat + 2

    first, second = (ys.fight("ambush", set={f"rules.{name}": True}, runs=300) for name in ("stepped", "two"))
    assert first.tally == second.tally


def test_a_failing_rule_is_told_by_file_and_line_and_one_of_the_other_game_by_name():
    @ys.house_rule("eldritch", "armour")
    def least(armour):
        return max(armour, 2)

    line = least.functions[0][1].__code__.co_firstlineno + 2
    with pytest.raises(ys.InputError, match=rf"at test_house_rules.py, line {line}: .*np.maximum"):
        ys.fight("ambush", set={"rules.least": True}, runs=300)
    with pytest.raises(ys.InputError, match="a rule of Eldritch"):
        ys.fight("bandits", set={"rules.least": True})


@pytest.mark.parametrize(
    ("system", "example", "life"), [("erp", "mirror", "toughness"), ("yarps", "duel", "hits_left")]
)
def test_the_end_of_a_round_comes_to_both_sides_at_once(system, example, life):
    @ys.house_rule(system, "round_end")
    def plague(fighter):
        setattr(fighter, life, getattr(fighter, life) - 99 * fighter.enemies)

    changes = {"rules.plague": True, "party.*.hits_to_down": 9, "foes.*.hits_to_down": 9}
    if system == "erp":
        changes = {"rules.plague": True, "party.*.toughness": 90, "foes.*.toughness": 90}
    assert ys.fight(example, set=changes, runs=200).outcomes["unresolved"].value == 1


@pytest.mark.parametrize(
    ("bonus", "expected"),
    [
        (lambda attacker, defender, round: 3 * ~defender.in_party, 5),
        (lambda attacker, defender, round: 3 * ~attacker.in_party, 10),
        (lambda attacker, defender, round: 3 * ~attacker.monster, 10),
        (lambda attacker, defender, round: 3 * ~attacker.disarmed, 5),
        (lambda attacker, defender, round: 3 * ~attacker.named("B"), 5),
        (lambda attacker, defender, round: 3 * ~(round % 2 == 0), 7),
        (lambda attacker, defender, round: 3 if round in {1, 2} else 0, 8),
        (lambda attacker, defender, round: -attacker.in_party + (1 - defender.in_party), 10),
        (lambda attacker, defender, round: attacker.in_party + attacker.monster, 6),
    ],
)
def test_every_flag_negates_as_a_flag_and_counts_as_0_or_1(bonus, expected):
    @ys.house_rule("eldritch", "threat")
    def flagged(threat, attacker, defender, round):
        return threat + bonus(attacker, defender, round)

    assert rounds({"rules.flagged": True}) == expected


def test_a_critical_negates_as_a_flag_and_a_number_refuses_to():
    @ys.house_rule("yarps", "after_hit")
    def only_criticals_count(defender, critical):
        defender.hits_left += ~critical

    @ys.house_rule("eldritch", "threat", counters=["rage"])
    def calm(threat, attacker):
        return threat + ~attacker.rage

    result = ys.fight("duel", set={"rules.only_criticals_count": True}, runs=50)
    assert result.outcomes["unresolved"].value == 1
    with pytest.raises(ys.InputError, match="~ negates a condition"):
        rounds({"rules.calm": True})


def test_a_kept_scenario_plays_the_latest_declaration():
    def bonus(threat, rolls):
        return threat + rolls.extra

    ys.house_rule("eldritch", "threat", rolls={"extra": "0"})(bonus)
    kept = ys.load(DUMMY).set({"rules.bonus": True})
    assert rounds({}, kept) == 10

    ys.house_rule("eldritch", "threat", rolls={"extra": "3"})(bonus)
    assert rounds({}, kept) == 5

    declared = ys.house_rule("eldritch", "threat", name="bonus")(lambda threat: threat + 7)
    comparison = ys.compare(kept, {"the same": {"rules.max_rounds": 99}}, runs=20)
    assert {gap.value for gap in comparison.variants[0].difference.values()} == {0}
    assert rounds({}, kept) == 3

    for stops, expected in ((4, 5), (7, 10)):
        declared.also("armour")(lambda armour, *, stops=stops: armour + stops)
        assert rounds({}, kept) == expected


def test_a_die_rule_reads_its_constants_afresh():
    extra = 1

    @ys.house_rule("eldritch", "die")
    def honed(die, tier):
        return f"{die}+{extra}" if tier == "mastery" else die

    kept = ys.load("swordsman").set({"rules.honed": True})
    assert ys.sheet(kept).combatants[0]["attack"] == "D4+D8+D4+1+3"
    extra = 2
    for scenario in (kept, ys.load("swordsman").set({"rules.honed": True})):
        assert ys.sheet(scenario).combatants[0]["attack"] == "D4+D8+D4+2+3"
