"""The stated limits. Input past one is refused before anything large is built."""

COMBATANTS = 500
ROUNDS = 10_000
POOL = 1_000_000
ATTACKS = 100
ENCOUNTERS = 100
DICE = 1_000
SIDES = 1_000
BRACKETS = 50
EXPRESSION_LENGTH = 10_000
TOTAL = 10**15  # of a roll; sums of such totals still fit 64 bits
IN_A_FIGHT = 10**9  # of any value in a fight; products of two still fit 64 bits
CELLS = 100_000
FILE_BYTES = 10_000_000
FILES = 100
NESTING = 20
SCRIPT_LENGTH = 2_000
SCRIPT_DEPTH = 40
TRAITS = 100  # that a scenario defines, or that one combatant has
EVENT_DEPTH = 3  # an event that scripts raise within this many others runs no scripts
STEPS = 20_000  # of one routine, such as one combatant's turn
STEPS_IN_ALL = 100_000  # in working out all the rules of one fight
STEPS_A_ROUND = 5_000_000  # with every loop and every member counted
TRAITS_TEXT = 10_000  # characters, of one text that lists traits
FRONTAGE = 20  # each place in a doorway costs a search of the side
