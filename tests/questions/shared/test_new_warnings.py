"""Every question about variants gives the warnings that a variant brings, and only for that variant."""

import re

import pytest

import yarps_sim as ys

VARIANTS = {"tough": {"rules.hits_to_down": 5}, "long": {"rules.max_rounds": 150}}
GIVEN_HITS = {"foes.*.hits_to_down": 2}
SKIPS = "The rule `hits_to_down` skips"


def warnings_in(answer, words=SKIPS):
    return [line for line in answer.document().verdict if words in line]


@pytest.mark.parametrize("given", [None, "Samurai.down"])
def test_compare_says_whom_a_variant_skips(given):
    (line,) = warnings_in(ys.compare("duel", VARIANTS, given=given, set=GIVEN_HITS, runs=200))
    assert line.startswith(f"tough: {SKIPS} Ronin")
    (line,) = warnings_in(ys.compare(["duel"], VARIANTS, given=given, set=GIVEN_HITS, runs=200))
    assert f"tough: {SKIPS} Ronin" in line


def test_playtest_says_whom_a_variant_skips_in_a_users_scenario():
    duel = ys.load("duel").set(GIVEN_HITS)
    (line,) = warnings_in(ys.playtest("yarps", VARIANTS, duel, fights=0, runs=100, workers=1))
    assert line.startswith(f"tough, in {duel.title}: {SKIPS} Ronin")


def test_playtest_does_not_blame_a_variant_for_an_old_warning():
    duel = ys.load("duel").set(GIVEN_HITS | VARIANTS["tough"])
    assert not warnings_in(ys.playtest("yarps", {"long": VARIANTS["long"]}, duel, fights=0, runs=100, workers=1))


def test_playtest_gives_only_the_commonest_warnings_of_made_up_fights():
    variants = {"tough": VARIANTS["tough"] | GIVEN_HITS}
    answer = ys.playtest("yarps", variants, fights=12, runs=100, workers=1)
    counts = [int(re.match(r"tough, in (\d+) made-up fights?: ", line)[1]) for line in warnings_in(answer)]
    assert len(counts) == 3 and counts == sorted(counts, reverse=True)
    assert len(warnings_in(answer, "more warning")) == 1
