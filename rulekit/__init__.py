"""Falsifiable environment knowledge for agents.

The names here and those of `rulekit.llm` and `rulekit.guard` are the public API; other modules may
change. Each name is imported on first use, so that `rulekit check` loads neither the solver nor the
graph library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulekit.beliefs.belief import Belief as Belief
    from rulekit.beliefs.belief import Update as Update
    from rulekit.beliefs.beliefs import Beliefs as Beliefs
    from rulekit.beliefs.episode import Episode as Episode
    from rulekit.beliefs.events import Status as Status
    from rulekit.engine.gate import Gate as Gate
    from rulekit.engine.prediction import Prediction as Prediction
    from rulekit.engine.prediction import predict as predict
    from rulekit.errors import InputError as InputError
    from rulekit.errors import RulekitError as RulekitError
    from rulekit.errors import RunError as RunError
    from rulekit.exchange.diff import diff as diff
    from rulekit.exchange.export import export as export
    from rulekit.exchange.importing import import_logs as import_logs
    from rulekit.exchange.logs import read_log as read_log
    from rulekit.exchange.packs import Pack as Pack
    from rulekit.exchange.packs import import_pack as import_pack
    from rulekit.exchange.packs import merge_packs as merge_packs
    from rulekit.exchange.packs import rename_pack as rename_pack
    from rulekit.exchange.replay import audit as audit
    from rulekit.exchange.replay import learn as learn
    from rulekit.language.diagnostics import Diagnostic as Diagnostic
    from rulekit.language.diagnostics import RuleError as RuleError
    from rulekit.language.facts import Fact as Fact
    from rulekit.language.loader import check_rules as check_rules
    from rulekit.language.loader import load_rules as load_rules
    from rulekit.language.loader import parse_rules as parse_rules
    from rulekit.language.program import Program as Program
    from rulekit.language.reports import Report as Report
    from rulekit.language.situation import Situation as Situation
    from rulekit.language.states import State as State
    from rulekit.language.states import Transition as Transition
    from rulekit.loop.world import Observation as Observation
    from rulekit.loop.world import World as World
    from rulekit.report.page.writing import html_report as html_report
    from rulekit.report.story import why as why
    from rulekit.report.summary import summarise as summarise
    from rulekit.worlds.streams import run as run

_EXPORTS = {
    "beliefs.belief": ["Belief", "Update"],
    "beliefs.beliefs": ["Beliefs"],
    "beliefs.episode": ["Episode"],
    "beliefs.events": ["Status"],
    "engine.gate": ["Gate"],
    "engine.prediction": ["Prediction", "predict"],
    "errors": ["InputError", "RulekitError", "RunError"],
    "exchange.diff": ["diff"],
    "exchange.export": ["export"],
    "exchange.importing": ["import_logs"],
    "exchange.logs": ["read_log"],
    "exchange.packs": ["Pack", "import_pack", "merge_packs", "rename_pack"],
    "exchange.replay": ["audit", "learn"],
    "language.diagnostics": ["Diagnostic", "RuleError"],
    "language.facts": ["Fact"],
    "language.loader": ["check_rules", "load_rules", "parse_rules"],
    "language.program": ["Program"],
    "language.reports": ["Report"],
    "language.situation": ["Situation"],
    "language.states": ["State", "Transition"],
    "loop.world": ["Observation", "World"],
    "report.page.writing": ["html_report"],
    "report.story": ["why"],
    "report.summary": ["summarise"],
    "worlds.streams": ["run"],
}
_HOMES = {name: f"rulekit.{module}" for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rulekit' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
