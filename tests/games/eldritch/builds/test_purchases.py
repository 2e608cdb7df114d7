import numpy as np
import pytest

import yarps_sim as ys
from yarps_sim.games.eldritch.sheet.abilities import DIE_RANKS, POWER_SOURCES, Abilities
from yarps_sim.games.eldritch.sheet.attacks import mean_effect
from yarps_sim.games.eldritch.sheet.pools import points_of, pools_of
from yarps_sim.questions.builds.search import _undominated

KEPT = {"weapon": "axe", "armour": "leather"}
RULES = [
    {},
    {"costs": {"each": {"Spears": [1, 2, 9, 9, 9], "Spear": [2, 9, 9, 9, 9], "Speed": [0, 1, 2, 3, 30]}}},
    {"pools": {"toughness": "3*Willpower + Luck"}, "extra_abilities": ["Luck"]},
    {"pools": {"dodge": "Speed + Agility - Endurance", "evade": "20 - 2*Speed"}},
    {"pools": {"weaponry": "Melee + best_under(Melee)", "deflect": "tree(Arcanum)"}},
    {"pools": {"weaponry": "tree(Melee) - 2*Swords"}, "costs": {"basic": [3, 6, 14, 24, 36]}},
    {"pools": {"deflect": "Melee"}, "deflect_needs_shield": True, "weaponry_from": "chain"},
]


def rules_with(table):
    return ys.load({"system": "eldritch", "rules": table}).ruleset


def every_build(paths, dice, rules, budget):
    if not paths:
        yield Abilities(dice)
        return
    path, own = paths[0], Abilities(dice)
    yield from every_build(paths[1:], dice, rules, budget)
    for die in DIE_RANKS if len(path) == 1 or own.die(*path[:-1]) else ():
        if die > own.die(*path) and points_of(Abilities({**dice, path: die}), rules) <= budget:
            yield from every_build(paths[1:], {**dice, path: die}, rules, budget)


@pytest.mark.parametrize("table", RULES, ids=str)
def test_no_legal_build_beats_all_that_the_market_offers(table):
    ruleset, budget = rules_with(table), 12
    rules, axe = ruleset.rules, ruleset.rules.weapons["axe"]

    def figures(own):
        pools = pools_of(own, axe, rules)
        active = sorted(pools[name] for name in ("weaponry", "evade", "deflect", "dodge"))
        return [*sorted([*own.chain(axe.chain), 0, 0][:3]), *active, pools["toughness"], own.die("Reflexes")]

    market = ruleset.game.market(budget, KEPT, rules, ruleset.hooks, False, [], False)
    sheets = [ruleset.sheet(build.entry) for build in market.builds]
    assert market.complete and max(sheet.points for sheet in sheets) <= budget
    offered = np.array([figures(sheet.abilities) for sheet in sheets])
    for own in every_build(sorted(rules.known_paths.values(), key=len), {}, rules, budget):
        assert (offered >= figures(own)).all(axis=1).any(), own.written()


HARM = [{"effect": "harm"}]
CHEAP_SOURCE = {"costs": {"each": {"Psychogenic": [2, 3, 9, 20, 30], "Primordial > Primordial mastery": [1] * 5}}}
OTHER_CHAINS = [
    ({"abilities": ["Arcanum D4"], "spells": HARM}, {}),
    ({"abilities": ["Arcanum D4"], "spells": HARM}, CHEAP_SOURCE),
    (
        {"abilities": ["Arcanum D4"], "spells": HARM},
        {"pools": {"spell_points": "Willpower", "resilience": "Willpower"}},
    ),
    ({"abilities": ["Arcanum D4 > Primordial D4"], "spells": HARM}, {}),
    ({"abilities": ["Arcanum D4"], "spells": [*HARM, {"effect": "restore", "source": "Psychogenic"}]}, {}),
    ({"missile_attack": "bow"}, {}),
    ({"attacks": [{"weapon": "axe"}, {"weapon": "dagger"}]}, {}),
]


@pytest.mark.parametrize(("kept", "table"), OTHER_CHAINS, ids=str)
def test_no_legal_build_rolls_better_spells_or_second_weapons_than_those_offered(kept, table):
    ruleset, kept = rules_with(table), KEPT | kept
    rules, base = ruleset.rules, ruleset.sheet(kept)
    budget = base.points + 8

    def figures(sheet):
        rolls = [sheet.powers[spell.power] for spell in sheet.spells]
        rolls += [arm.dice for key, arm in sheet.arms.items() if arm.path and key != "unarmed"]
        pools = ["weaponry", "evade", "deflect", "dodge", "toughness"]
        pools += ["resilience", "spell_points"] if sheet.spells else []
        active = [sheet.full[name] for name in pools]
        return [*map(mean_effect, rolls), *(active if sheet.spells else sorted(active[:4]) + active[4:]), sheet.phase]

    market = ruleset.game.market(budget, kept, rules, ruleset.hooks, False, [], False)
    offered = np.array([figures(ruleset.sheet(build.entry)) for build in _undominated(market.builds)])
    assert market.complete and max(build.points for build in market.builds) <= budget
    masteries = [("Arcanum", source, f"{source} mastery") for source in POWER_SOURCES]
    paths = sorted([*rules.known_paths.values(), *masteries, ("Melee", "Shield", "Shield mastery")], key=len)
    for own in every_build(paths, dict(base.abilities.dice), rules, budget):
        sheet = ruleset.sheet(kept | {"abilities": own.written()})
        assert (offered >= figures(sheet)).all(axis=1).any(), own.written()


def test_the_best_caster_has_a_mastery():
    keep = {"abilities": ["Arcanum D4"], "spells": HARM}
    found = ys.builds("eldritch", 12, keep=keep, runs=400, workers=1)
    assert found.search.complete and found.ranked[0].build.name == "Mystic D4, Mystic mastery D4"
    assert "Arcanum from D6" in found.not_worth_buying  # its first step was kept


def test_bare_hands_are_bought_against_foes_who_disarm():
    ruleset = rules_with({})

    def offered(foe):
        market = ruleset.game.market(6, KEPT, ruleset.rules, ruleset.hooks, False, [ruleset.sheet(foe)], False)
        return ("Unarmed", "D6") in market.offered

    assert offered(KEPT | {"disarm": True}) and not offered(KEPT)


def test_what_is_useful_follows_the_formulas():
    def offers(table):
        ruleset = rules_with(table)
        names = [purchase.name for purchase in ruleset.game.purchases(KEPT, ruleset.rules)]
        return names, ruleset.game.market(12, KEPT, ruleset.rules, ruleset.hooks, False, [], False).useless

    assert offers({})[1] == ("Willpower", "Arcanum")
    assert "Luck D6" in offers(RULES[2])[0] and offers(RULES[2])[1] == ("Resistance", "Arcanum")
    assert "Spears D4 (new)" in offers(RULES[1])[0] and "Bludgeons D4 (new)" in offers({})[0]


def test_resilience_is_bought_against_casters():
    found = ys.builds("eldritch", 6, against="coven", runs=100, workers=1)
    assert ("Willpower", "D6") in found.search.market.offered and not found.search.market.useless


def test_an_ability_that_a_trait_reads_is_bought():
    zeal = {"traits": {"zeal": {"attack": "threat += 9 * (me.Willpower - 4)"}}, "rules": {"zeal": True}}
    assert "Willpower D" in ys.builds("eldritch", 6, rules=zeal, runs=200, workers=1).ranked[0].build.name
