from hypothesis import given
from hypothesis import strategies as st

from yarps_sim.sampling.bracket import bracket, evenly, outwards
from yarps_sim.sampling.race import Lap, drive, together


def margins(margin):
    """Each step takes one stage, with a lap that has the step for its seed."""

    def margin_at(step):
        yield [Lap([], step)]
        return margin(step)

    return margin_at


def searched(search):
    stages = []
    return drive(search, lambda laps: stages.append([lap.seed for lap in laps]) or []), stages


@given(st.integers(0, 40), st.integers(0, 40), st.sets(st.integers(0, 40)), st.integers(1, 4))
def test_it_finds_the_steps_on_each_side_of_the_place(size, place, unplayable, at_once):
    margin_at = margins(lambda step: None if step in unplayable else place - 0.5 - step)
    found, _ = searched(bracket(range(size), margin_at, lambda so_far: evenly(so_far.open, at_once)))
    playable = [step for step in range(size) if step not in unplayable]
    assert found.short == max((step for step in playable if step < place), default=None)
    assert found.past == min((step for step in playable if step >= place), default=None)


@given(st.integers(0, 40), st.integers(0, 39), st.sets(st.integers(0, 40), max_size=5))
def test_from_any_guess_it_finds_the_same_steps(place, guess, unplayable):
    margin_at = margins(lambda step: None if step in unplayable else place - 0.5 - step)
    found, _ = searched(bracket(range(40), margin_at, lambda so_far: outwards(so_far, guess)))
    bisected, _ = searched(bracket(range(40), margin_at))
    assert (found.short, found.past) == (bisected.short, bisected.past)


def test_a_good_guess_leaves_few_steps_to_try():
    def tried(guess):
        return searched(bracket(range(99), margins(lambda step: 49.5 - step), lambda one: outwards(one, guess)))[1]

    assert tried(50) == [[50], [49]]
    assert tried(45) == [[45], [46], [48], [52], [50], [49]]


def test_a_step_at_the_place_ends_it():
    found, stages = searched(bracket(range(15), margins(lambda step: 3 - step)))
    assert (found.short, found.past, found.margins, stages) == (3, 3, {7: -4, 3: 0}, [[7], [3]])


def test_where_steps_disagree_the_earliest_that_is_past_counts():
    found, _ = searched(bracket(range(6), margins(lambda step: -1 if step in (2, 5) else 1), lambda one: one.open))
    assert (found.short, found.past) == (1, 2)


def test_many_brackets_take_no_more_stages_than_one():
    each = (bracket(range(31), margins(lambda step, place=place: place + 0.5 - step)) for place in range(30))
    found, stages = searched(together(each))
    assert [one.short for one in found] == list(range(30))
    assert len(stages) == 5
