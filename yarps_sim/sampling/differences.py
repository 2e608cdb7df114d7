"""How much each measure differs between two schedules that met the same dice."""

from yarps_sim.combat.shape import FOES, PARTY
from yarps_sim.engine.tally import Tally
from yarps_sim.results.figures import Figures
from yarps_sim.stats.conditions import CHANCES, ENDINGS, MEASURES
from yarps_sim.stats.estimates import Estimate, mean, paired_difference

Differences = dict[str, Estimate]


def differences(base: Figures, other: Figures, changes: Tally | None) -> Differences:
    """`changes` counts the fights that went otherwise. Without it, or where both are solved, they are exact."""
    if changes is None or not base.runs:
        before, after = (one.summary() | one.endings for one in (base, other))
        return {name: Estimate.exact(round(after[name].value - before[name].value, 12) + 0.0) for name in before}
    runs = base.runs
    found = {
        name: paired_difference(changes[name, "gained"], changes[name, "lost"], runs, base.z)
        for name in (*CHANCES, *ENDINGS)
    }
    found["rounds"] = mean(changes["rounds", "sum"], changes["rounds", "squares"], runs, base.z)
    if base.coin and other.coin:
        ahead, behind = (
            paired_difference(changes[coin, "gained"], changes[coin, "lost"], base.tally["coin", coin], base.z)
            for coin in (PARTY, FOES)
        )
        found["first_strike"] = ahead.minus(behind)
    else:
        found["first_strike"] = other.first_strike.minus(base.first_strike)
    return {name: found[name] for name in (*MEASURES, "first_strike", *ENDINGS)}
