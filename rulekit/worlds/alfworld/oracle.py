"""The rules of ALFWorld under each law, for the `oracle` control alone.

These were written from the games' PDDL domain. They were not learned, and no learning agent sees
them. They leave out the domain's tables of which kinds of item fit where and which can be heated,
cooled or cleaned: a task never asks for what those forbid.

No rule says that an action fails away from a receptacle. It may work from a neighbouring one.
"""

from functools import cache

from rulekit.language.loader import parse_rules
from rulekit.language.program import Program

_FIXTURES = (
    *("bathtub", "desklamp", "floorlamp", "houseplant", "mirror"),
    *("showerglass", "sink", "television", "window"),
)
_VESSELS = ("bowl", "box", "cup", "mug", "pan", "plate", "pot")  # always described as "normal"


def _unless(kinds: tuple[str, ...]) -> str:
    return " ".join(f"unless kind(X, {kind})" for kind in kinds)


_UNDER_EVERY_LAW = f"""
    rule goto_arrives {{
      when goto(R) if not at(R) then not at(_), at(R), reveals closed(R), reveals open(R)
    }}
    rule goto_shows {{ when goto(R) if not at(R), not closed(R) then reveals in(_, R) }}
    rule goto_in_place {{ when goto(R) if at(R) then fails }}
    rule open_opens {{
      when open(R) if at(R) requires closed(R) then open(R), not closed(R), reveals in(_, R)
    }}
    rule close_closes {{ when close(R) if at(R) requires open(R) then closed(R), not open(R) }}
    rule take_holds {{
      when take(X, R) if at(R) {_unless(_FIXTURES)}
      requires in(X, R), not closed(R), not holding(_)
      then holding(X), not in(X, R)
    }}
    rule put_places {{
      when put(X, R) if at(R) requires holding(X), not closed(R) then in(X, R), not holding(X)
    }}
    rule use_lights {{ when use(X) if kind(X, desklamp), in(X, R), at(R) then lit(X) }}
    rule use_lights_floorlamp {{ when use(X) if kind(X, floorlamp), in(X, R), at(R) then lit(X) }}
    rule examine_lists {{ when examine(R) if at(R), not closed(R) then reveals in(_, R) }}
    rule examine_describes_held {{
      when examine(X) if holding(X) {_unless(_VESSELS)}
      then reveals hot(X), reveals cold(X), reveals clean(X), reveals lit(X)
    }}
    rule examine_describes_near {{
      when examine(X) if in(X, R), at(R), not closed(R) {_unless(_VESSELS)}
      then reveals hot(X), reveals cold(X), reveals clean(X), reveals lit(X)
    }}
"""

_HOT, _COLD = "hot(X), not cold(X)", "cold(X), not hot(X)"

# For each action that treats an item: where it works, and what it does.
_USUAL = {
    "heat": ("kind(R, microwave)", _HOT),
    "cool": ("kind(R, fridge)", _COLD),
    "clean": ("kind(R, sinkbasin)", "clean(X)"),
}
_ALTERED = {
    "usual": {},
    "swapped": {"heat": ("kind(R, microwave)", _COLD), "cool": ("kind(R, fridge)", _HOT)},
    "ajar": {
        "heat": ("kind(R, microwave), not closed(R)", _HOT),
        "cool": ("kind(R, fridge), not closed(R)", _COLD),
    },
    "binwash": {"clean": ("kind(R, garbagecan)", "clean(X)")},
}


@cache
def true_rules(law: str) -> Program:
    """The rules under one of `LAWS`, to be read against the vocabulary."""
    treatments = (
        f"rule {action}_works {{ when {action}(X, R) if at(R), {where} "
        f"requires holding(X) then {effect} }}"
        for action, (where, effect) in (_USUAL | _ALTERED[law]).items()
    )
    return parse_rules("\n".join([_UNDER_EVERY_LAW, *treatments]))
