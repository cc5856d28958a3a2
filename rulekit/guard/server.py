"""A guard as an MCP server. The docstrings of the tools are what a client's model reads."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from rulekit.beliefs.belief import Update
from rulekit.errors import RulekitError
from rulekit.exchange.calls.call import Call
from rulekit.exchange.calls.outcomes import tells_of_a_veto
from rulekit.guard.episodes import LiveEpisode, OpenCall
from rulekit.guard.guard import Guard
from rulekit.guard.reasons import Case
from rulekit.guard.referee import Referee
from rulekit.guard.replies import returned
from rulekit.language.states import State, as_fact
from rulekit.report.story import why

_INSTRUCTIONS = """\
rulekit learns which calls fail, and says so beforehand. Before you use another tool, call \
check_call with its name and arguments. If the decision is veto, do not make that call: the \
message says what to change. After each call that you make, pass its result to record_call. The \
tools that end in _action do the same for a world that is described by facts."""

Json = dict[str, Any]
Episode = Annotated[
    str | int | None, Field(description="Names the conversation. By default all calls are of one.")
]
Group = Annotated[
    str | int | None, Field(description="The task or customer, whose episodes count as one.")
]
ToolName = Annotated[str, Field(min_length=1, description="The name of the other tool.")]
Arguments = Annotated[Json | None, Field(description="Its arguments.")]
Action = Annotated[str, Field(description="An action as a fact, such as open(door_1).")]
Facts = Annotated[
    list[str], Field(description="What holds, such as locked(door_1). The rest is false.")
]
Unknown = Annotated[
    list[str] | None, Field(description="Patterns, such as hot(_), that are unknown unless listed.")
]


def server_for(guard: Guard) -> MCPServer[Any]:
    """Approval is no tool of it, or the agent could approve its own rules."""
    server: MCPServer[Any] = MCPServer(
        "rulekit", instructions=_INSTRUCTIONS, version=version("rulekit-beliefs"), log_level=None
    )
    for name, tool in inspect.getmembers(_Tools(guard), inspect.ismethod):
        if not name.startswith("_"):
            server.add_tool(_explained(tool), description=inspect.getdoc(tool))
    return server


class _Tools:
    def __init__(self, guard: Guard) -> None:
        self._guard, self._desk = guard, guard.desk

    def check_call(
        self,
        tool: ToolName,
        arguments: Arguments = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """Ask before a tool call. The decision is allow, warn or veto, and the message says why."""
        with self._episode(episode, group):
            return self._guard.check(tool, arguments).to_json()

    def predict_call(
        self,
        tool: ToolName,
        arguments: Arguments = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """What the confirmed rules expect of a tool call. `ok` is null if they do not say."""
        live = self._episode(episode, group)
        pending = self._desk.worker.run(lambda _: self._desk.ask(live, Call(tool, arguments)))
        return self._predict(live, Case(pending.before, pending.action, tool))

    def record_call(
        self,
        tool: ToolName,
        arguments: Arguments = None,
        result: Annotated[Any, Field(description="What it returned, or its error.")] = None,
        is_error: bool = False,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """Report a tool call that was made, whether or not it worked."""
        live, reply = self._episode(episode, group), returned(result, is_error=is_error)

        def record(referee: Referee) -> list[Update]:
            call = OpenCall(live, self._desk.ask(live, Call(tool, arguments)))
            return self._desk.record_call(call, reply, referee)

        return _recorded([] if self._desk.is_ignored(tool) else self._desk.worker.run(record))

    def check_action(
        self,
        action: Action,
        facts: Facts,
        unknown: Unknown = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """Ask before an action. The decision is allow, warn or veto, and the message says why."""
        case = Case(State.of(facts, unknown or ()), as_fact(action))
        return self._desk.check_case(self._episode(episode, group), case).to_json()

    def predict_action(
        self,
        action: Action,
        facts: Facts,
        unknown: Unknown = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """What the confirmed rules expect of an action. `ok` is null if they do not say."""
        case = Case(State.of(facts, unknown or ()), as_fact(action))
        return self._predict(self._episode(episode, group), case)

    def record_action(
        self,
        action: Action,
        before: Facts,
        after: Facts,
        ok: Annotated[bool | None, Field(description="Whether the world accepted it.")] = None,
        error: Annotated[str | None, Field(description="The kind of error, if not.")] = None,
        unknown: Unknown = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """Report an action that was taken, with the facts before and after it."""
        if error and tells_of_a_veto(error):  # or the rule could confirm itself
            ok, error = None, "unobserved"
        first, last = (State.of(facts, unknown or ()) for facts in (before, after))
        step = (self._episode(episode, group), first, as_fact(action), last, ok, error)
        return _recorded(self._desk.worker.run(lambda referee: referee.record(*step)))

    def explain(
        self,
        rule: Annotated[str | None, Field(description="Leave it out to list them all.")] = None,
        episode: Episode = None,
        group: Group = None,
    ) -> Json:
        """A rule with its evidence, or a policy. Without a name, all that are in force."""
        return self._desk.worker.run(partial(_explain, rule, self._episode(episode, group)))

    def _episode(self, name: str | int | None, group: str | int | None) -> LiveEpisode:
        name = group if name is None else name
        return self._desk.current if name is None else self._desk.episode(name, group)

    def _predict(self, episode: LiveEpisode, case: Case) -> Json:
        (expected,) = self._desk.worker.run(lambda referee: referee.predict(episode, [case]))
        extras = {"chance": expected.chance, "trends": sorted(map(str, expected.trends))}
        return {
            "ok": expected.ok,
            "error": expected.error,
            "add": sorted(map(str, expected.add)),
            "remove": sorted(map(str, expected.remove)),
            "rules": list(expected.rules),
        } | {key: value for key, value in extras.items() if value}


def _explain(name: str | None, episode: LiveEpisode, referee: Referee) -> Json:
    """The agent reads this, so it shapes the rest of the episode."""
    beliefs = referee.caught_up()
    program = beliefs.committed()
    policies = {policy.name: str(policy) for policy in program.policies}
    if name is None:
        if program.rules:
            referee.decide(episode, "prompt", (rule.name for rule in program.rules), None)
        return {"rules": {rule.name: str(rule) for rule in program.rules}, "policies": policies}
    if name in policies:
        return {"name": name, "status": "policy", "text": policies[name]}
    story = why(beliefs, name)
    referee.decide(episode, "prompt", [name], None)
    return story.belief.to_json() | {"story": str(story)}


def _recorded(updates: list[Update]) -> Json:
    """Only how many: naming a new candidate would show it to the agent that has to test it."""
    return {"recorded": True, "rules_changed": len({update.rule.name for update in updates})}


def _explained(tool: Callable[..., Json]) -> Callable[..., Json]:
    """The SDK hides the message of any exception but its own."""

    @wraps(tool)
    def explained(**arguments: Any) -> Json:
        try:
            return tool(**arguments)
        except RulekitError as error:
            raise ToolError(str(error)) from error

    return explained
