import yarps_sim as ys


@ys.house_rule("eldritch", "round_end")
def flood(fighter):
    fighter.toughness -= 99


@ys.house_rule("eldritch", "threat")
def foes_hit_harder(threat, attacker):
    return threat + 3 * ~attacker.in_party
