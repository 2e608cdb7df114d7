"""Eldritch outside a fight: a chain against a challenge or another chain, and the table of them all."""

import itertools
import re
from dataclasses import replace

import numpy as np

from yarps_sim.base.errors import InputError, TooLarge
from yarps_sim.base.names import Table, find
from yarps_sim.dice.exploding import exploding
from yarps_sim.dice.expression import Dice, read_dice
from yarps_sim.games.api.checker import Attempt, Bench, Checker, CheckTable, ManyOdds, Odds
from yarps_sim.games.eldritch.combat.cast import read_challenge
from yarps_sim.games.eldritch.sheet.abilities import DIE_RANKS, TIERS, read_links
from yarps_sim.games.eldritch.sheet.attacks import chain_dice
from yarps_sim.stats.estimates import proportion
from yarps_sim.stats.phrases import listed, percent

_NAMED_CHAIN = re.compile(r"[^\W\d]{2,}[\w '-]*\sd\d+(\s*>[\w '-]*\sd\d+){0,2}", re.IGNORECASE)


def _tiers_differ(bench: Bench) -> bool:
    return any(hook.point == "die" for hook in bench.hooks)


def _ability(bench: Bench, written: object) -> Dice:
    """Read an ability's dice. If the chain names its abilities, house rules can treat its tiers differently."""
    dice = read_dice(written)
    if _tiers_differ(bench) and _NAMED_CHAIN.fullmatch(dice.text):
        return chain_dice([die for _, die in read_links(dice.text) if die], bench.hooks)
    return read_dice(exploding(dice.text)) if bench.rules.all_explode else dice


def _skipped(bench: Bench, attempt: Attempt) -> str:
    """A remark that names the house rules which cannot apply, because the dice were given without tiers."""
    rules = [hook.rule for hook in bench.hooks if hook.point == "die"]
    if bench.rules.all_explode:
        rules.remove("explode")
    unnamed = [
        str(written)
        for written, sheet in zip((attempt.ability, attempt.vs), attempt.whose, strict=True)
        if written is not None and not sheet and not _NAMED_CHAIN.fullmatch(str(written).strip())
    ]
    return f" ({listed(rules)} cannot reach {listed(unnamed)}, without abilities' names)" if rules and unnamed else ""


def _challenge(bench: Bench, written: object) -> tuple[Dice, str]:
    dice, name = read_challenge(written, bench.rules, read_dice), find(str(written), bench.rules.challenges)
    return dice, f"the {name} challenge ({dice})" if name else f"a challenge of {written}"


def _one(bench: Bench, attempt: Attempt, *, exactly: bool = False) -> Odds:
    ability = _ability(bench, attempt.ability)
    if not ability.tree.dice:
        raise InputError(f"{ability.text} is a bare number. An Eldritch ability is dice, such as D8+D4.")
    if attempt.vs is None:
        other, label = _challenge(bench, attempt.difficulty)
        (win, tie, lose), runs = bench.contest(ability, other, exactly=exactly)
        return Odds(f"{ability} against {label}", {"success": win + tie, "failure": lose}, ("success",), runs)
    other = _ability(bench, attempt.vs)
    (win, tie, lose), runs = bench.contest(ability, other, exactly=exactly)
    question = f"{ability} against {other}"
    if attempt.defending:
        question, win, tie = f"{question}, as the defender, who wins ties", win + tie, 0.0
    elif attempt.threatening:
        question, tie, lose = f"{question}, as the attacker, who loses ties", 0.0, lose + tie
    return Odds(question, {"win": win, "tie": tie, "lose": lose}, ("win",), runs)


def _many(bench: Bench, attempt: Attempt) -> ManyOdds:
    """Solve an array of checks, each distinct pair once."""
    import pandas as pd

    opposed = attempt.vs is not None
    abilities, others = np.broadcast_arrays(attempt.ability, attempt.vs if opposed else attempt.difficulty)
    (ability_codes, ability_names), (other, other_names) = (
        pd.factorize(array.ravel(), use_na_sentinel=False) for array in (abilities, others)
    )
    codes, pairs = pd.factorize(ability_codes * len(other_names) + other)
    chances: list[float] = []
    with bench.progress("Solving") as progress:
        for pair in pairs:
            roll, against = str(ability_names[pair // len(other_names)]), str(other_names[pair % len(other_names)])
            single = replace(attempt, ability=roll, difficulty=against, vs=against if opposed else None)
            try:
                odds = _one(bench, single, exactly=True)
            except TooLarge:
                raise TooLarge(f"{roll} against {against} is too large for an array. Check it alone.") from None
            chances.append(proportion(odds.counts[odds.succeeding[0]], None).value)
            progress.share = len(chances) / pairs.size
    success = np.array(chances)[codes].reshape(abilities.shape)
    if bench.runs:  # the successes of that many independent rolls
        success = np.random.default_rng(bench.seed).binomial(bench.runs, success) / bench.runs
    return ManyOdds(success, np.zeros_like(success), np.zeros_like(success), bench.runs)


def _every_chain(bench: Bench) -> list[Dice]:
    """Every chain, weakest first. The order of its dice counts only if a house rule depends on the tier."""
    chains = []
    for length in range(1, len(TIERS) + 1):
        ordered = itertools.product(DIE_RANKS, repeat=length)
        unordered = itertools.combinations_with_replacement(DIE_RANKS, length)
        chains += [chain_dice(sides[::-1], bench.hooks) for sides in (ordered if _tiers_differ(bench) else unordered)]
    return sorted(chains, key=lambda dice: round(dice.distribution.mean, 9))


class EldritchChecker(Checker):
    wanted = "dice, such as D8+D4"

    def understands(self, ability: object) -> bool:
        return isinstance(ability, str) and bool(re.search(r"\d.*d|d.*\d|d[f%]", ability, re.IGNORECASE))

    def check(self, bench: Bench, attempt: Attempt) -> Odds | ManyOdds:
        if np.any(attempt.modifier):
            raise InputError("in Eldritch, write a modifier into the dice, as in D8+D4+1.")
        if (attempt.threatening or attempt.defending) and attempt.vs is None:
            raise InputError("only an opposed check can be threatening. Give the opponent with --vs.")
        if np.ndim(attempt.ability) or np.ndim(attempt.difficulty) or np.ndim(attempt.vs):
            return _many(bench, attempt)
        odds = _one(bench, attempt)
        return replace(odds, question=odds.question + _skipped(bench, attempt))

    def table(self, bench: Bench) -> CheckTable:
        pairs = list(itertools.product(_every_chain(bench), bench.rules.challenges.items()))
        cells, hard, runs = list[Table](), [], None
        with bench.progress("Rolling") as progress:
            for dice, (name, challenge) in pairs:
                (win, tie, _), rolled = bench.contest(dice, challenge)
                runs = rolled or runs
                success = proportion(win + tie, rolled)
                cells.append({"chain": str(dice), "challenge": f"{name} {challenge}", "success": success})
                if name == "hard":
                    hard.append(success)
                progress.share = len(cells) / len(pairs)
        least, most = min(hard, key=float), max(hard, key=float)
        verdict = f"Against the hard challenge, chains succeed from {percent(least)} to {percent(most)}"
        return CheckTable(f"{verdict} of the time", "challenge", "chain", cells, runs)
