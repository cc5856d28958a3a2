"""The controls: an agent with one thing changed, to show what that thing is worth."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, get_args

from rulekit.beliefs.beliefs import Beliefs
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.language.states import State
from rulekit.llm import Model, Proposer
from rulekit.loop.agent import Agent
from rulekit.loop.world import Oracle, Witness, World
from rulekit.worlds.recipes import world_code

Control = Literal[
    "no-rules", "stale", "no-gate", "no-independence", "oracle", "frozen", "oracle-belief"
]
"""No rules, rules no longer revised, no gate, a gate that takes any support for independent, true
rules, a model's prior, or the true state."""

OPEN_GATE = Gate(supports=0, independent=0)
WITHOUT_A_PACK = ("no-rules", "oracle", "frozen")


def check_control(
    control: str | None, *, model: bool, actor: bool, memory: bool, ledger: bool, pack: bool
) -> None:
    """Refuse a control that lacks what it needs, or that cannot keep what it is asked to."""
    if control not in (None, *get_args(Control)):
        raise InputError(f"unknown control `{control}`; use one of {', '.join(get_args(Control))}")
    if control == "frozen" and not model:
        raise InputError("the frozen control needs a model, whose prior rules it keeps")
    if control == "oracle-belief" and not actor:
        raise InputError("the oracle-belief control needs an actor, which is shown the true state")
    if control == "oracle-belief" and (ledger or pack):
        raise InputError(
            "the oracle-belief control sees hidden state, so it keeps no ledger or pack"
        )
    if ledger and not keeps_a_ledger(control):
        raise InputError(f"the {control} control does not learn throughout, so it keeps no ledger")
    if memory and control in ("oracle", "frozen"):
        raise InputError(f"the {control} control records no step, so it has no memory")


def keeps_a_ledger(control: str | None) -> bool:
    return control not in ("stale", "oracle-belief", *WITHOUT_A_PACK)


def check_world(control: Control | None, source: World) -> None:
    if control == "oracle" and not isinstance(source, Oracle):
        raise InputError("this world does not give its true rules, so it has no oracle control")
    if control == "oracle-belief" and not isinstance(source, Witness):
        raise InputError("this world does not give its true state, so it has no such control")


def gate_under(control: Control | None, gate: Gate | None) -> Gate | None:
    """The gate, less what the control takes from it."""
    if control == "no-gate":
        return replace(gate or Gate(), supports=0, independent=0)
    return replace(gate or Gate(), independent=0) if control == "no-independence" else gate


def hidden_state(control: Control | None, source: World) -> Callable[[], State] | None:
    """The one way from an actor to a world's hidden state."""
    if control != "oracle-belief" or not isinstance(source, Witness):
        return None
    return world_code()(source.true_state)


def with_true_rules(agent: Agent, source: Oracle, episode: int) -> Agent:
    told = _credulous(agent)
    told.add(source.true_rules(episode))
    return replace(agent, beliefs=told, frozen=True)


def with_prior_rules(agent: Agent, model: Model) -> Agent:
    """The agent with what a model expects of the world's words, on trust and for good."""
    told = _credulous(agent)
    told.add(agent.world.program)
    start = agent.world.reset(1)
    Proposer(told, model).prior(start.actions, start.state.true)
    return replace(agent, beliefs=told, frozen=True)


def _credulous(agent: Agent) -> Beliefs:
    """Beliefs that commit whatever they are told, and expect as much noise as the agent's own."""
    noise = agent.beliefs.store.knowledge.gate.noise
    return Beliefs(learn=False, gate=replace(OPEN_GATE, noise=noise))
