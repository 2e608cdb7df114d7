"""What an answer says about the fights on which it rests."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from yarps_sim.games.api.maker import DAY, DUEL
from yarps_sim.questions.fight.view import warnings
from yarps_sim.questions.shared.many_fights.danger import Danger
from yarps_sim.questions.shared.many_fights.tuned_fight import AS_WRITTEN, OWN, TunedFight
from yarps_sim.questions.shared.many_fights.versions import Outcome
from yarps_sim.stats.estimates import Estimate
from yarps_sim.stats.phrases import counted, listed

MOST_WARNINGS = 3  # for each variant, about the made-up fights
MOST_TITLES = 3  # of retuned scenarios, in a headline


def against(opposition: str) -> str:
    return f"in {opposition}" if opposition in (DUEL, DAY, OWN) else f"against {opposition}"


def _tuning(fight: TunedFight) -> str:
    """Describe how a fight was tuned, as in "Orc ×8 (not 3) and easier foes"."""
    pairs = zip(fight.written.groups(), fight.at(fight.setting).groups(), strict=True)
    changes = [
        f"{tuned.name} ×{tuned.sheet.entry.count} (not {written.sheet.entry.count})"
        for (_, written), (_, tuned) in pairs
        if tuned.sheet.count != written.sheet.count
    ]
    if notches := fight.setting.notches:
        changes.append(fight.written.game.maker.harder_in_words(notches))
    return listed(changes)


def retuned(fights: Sequence[TunedFight]) -> list[TunedFight]:
    """The designer's scenarios that were not played as written."""
    return [fight for fight in fights if fight.opposition == OWN and fight.setting != AS_WRITTEN]


def about_retuning(fights: Sequence[TunedFight], danger: Danger) -> list[str]:
    """A sentence that must go with the figures, if they are not those of the designer's scenarios as written."""
    if not (changed := retuned(fights)):
        return []
    if len(changed) == 1:
        return [f"{changed[0].written.title} was retuned to be {danger.name}, with {_tuning(changed[0])}."]
    return [f"{listed([fight.written.title for fight in changed], MOST_TITLES)} were retuned to be {danger.name}."]


def headed(lead: Sequence[str], fights: Sequence[TunedFight], danger: Danger) -> list[str]:
    """An answer's opening lines, with any retuning in the first."""
    return [" ".join([lead[0], *about_retuning(fights, danger)]), *lead[1:]]


def fights_and_runs(fights: Sequence[TunedFight], runs: Collection[int], noun: str = "fight") -> str:
    """For the footer, which goes with every chart."""
    changed, each = len(retuned(fights)), " to ".join(f"{count:,}" for count in sorted({min(runs), max(runs)}))
    return f"{counted(len(fights), noun)} of {each} runs" + (f" ({changed} of yours retuned)" if changed else "")


def foregone(fights: Sequence[TunedFight]) -> list[str]:
    """The titles of the designer's scenarios that could not be tuned, and were played as written."""
    return [fight.written.title for fight in fights if not (fight.is_tuned or fight.stays_as_written)]


def played_as_written(fights: Sequence[TunedFight], danger: Danger) -> Iterator[str]:
    if titles := foregone(fights):
        yield (
            f"Played as written, since it could not be made {danger.name}: {listed(titles)}. "
            "A rule moves the wins of a one-sided fight little."
        )


def how_tuned(fights: Sequence[TunedFight], danger: Danger, asked: int) -> Iterator[str]:
    """`asked` is how many fights were to be made up."""
    tuned, made_up = sum(fight.is_tuned for fight in fights), sum(fight.opposition != OWN for fight in fights)
    if any(fight.stays_as_written for fight in fights):
        yield "Your scenarios were played as written. Only swinginess is measured with the foes tuned to an even fight."
    elif len(fights) == 1 == tuned:
        yield f"The fight {'was tuned to be' if retuned(fights) else 'is'} {danger.name} under the old rules."
    elif tuned:
        each = "Each fight" if tuned == len(fights) else "Each other fight"
        yield f"{each} was tuned to be {danger.name} under the old rules."
    if made_up:
        yield "± covers the choice of made-up fights and the dice."
    elif len(fights) > 1:
        yield "The figures are means over your scenarios. ± covers the dice, and says nothing of other fights."
    if any(fight.opposition == DAY for fight in fights):
        yield "A made-up day counts as one fight, with the rounds of its average fight."
    if len(fights) > 1 and any(fight.opposition == OWN and fight.written.is_series for fight in fights):
        yield "A day of yours counts as one fight, with the rounds of the whole day."
    if made_up < asked:
        were = "was" if asked - made_up == 1 else "were"
        yield f"Of {asked} made-up fights, {asked - made_up} could not be made {danger.name} and {were} left out."
    has_duels = any(fight.opposition == DUEL for fight in fights)
    if asked and DUEL in fights[0].written.game.maker.oppositions and not has_duels:
        yield f"No made-up duel was played, since hardly any can be made {danger.name}."
    for fight in (fight for fight in fights if fight.opposition == OWN):
        if fight.setting != AS_WRITTEN and len(retuned(fights)) > 1:
            yield f"{fight.written.title} was made {danger.name} with {_tuning(fight)}."
        yield from (f"{fight.written.title}. {line}" for line in warnings(fight.written))


def about_retuned_rounds(changes: Iterable[Estimate | None]) -> str:
    about = "Retuned rounds are those of the same fights, with the foes turned until each is as dangerous as before."
    return about if all(changes) else f"{about} They are unknown where that cannot be done, as in a one-sided fight."


ABOUT_ROLE_GAP = "Role gap is the most that one role is ahead of another at one level, in points of wins."


def warnings_brought(outcomes: Sequence[Outcome], variant: int, name: str) -> Iterator[str]:
    """The warnings that a variant brings: all for the user's scenarios, and the commonest for made-up fights."""
    made_up = Counter[str]()
    for outcome in outcomes:
        if outcome.fight.opposition != OWN:
            made_up.update(outcome.warnings[variant])
        else:
            yield from (f"{name}, in {outcome.fight.written.title}: {line}" for line in outcome.warnings[variant])
    for line, count in made_up.most_common(MOST_WARNINGS):
        yield f"{name}, in {counted(count, 'made-up fight')}: {line}"
    if (more := len(made_up) - MOST_WARNINGS) > 0:
        yield f"{name}: the made-up fights have {counted(more, 'more warning')}."
