"""The public face of the guard."""

import logging
from collections.abc import Callable, Collection
from collections.abc import Mapping as Table
from concurrent.futures import Future
from datetime import date
from functools import partial
from typing import Any, Literal, Self, TypeVar, get_args, overload

from rulekit.beliefs.belief import Belief, Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.exchange.calls.call import Reply
from rulekit.exchange.calls.mapping import Mapping
from rulekit.files import StrPath
from rulekit.guard.checks import Check
from rulekit.guard.desk import Desk
from rulekit.guard.episodes import LiveEpisode
from rulekit.guard.pleas import limits_for_tools
from rulekit.guard.referee import Mode, Referee
from rulekit.guard.replies import raised, returned
from rulekit.guard.retries import DEFAULT_EVERY, Retries
from rulekit.guard.tools import GuardedTool, Handler
from rulekit.guard.worker import Worker
from rulekit.language.facts import excerpt
from rulekit.language.loader import load_rules
from rulekit.language.program import Program
from rulekit.loop.risk.account import Account
from rulekit.loop.risk.approval import Approve
from rulekit.report.story import why

OnError = Literal["allow", "veto"]
Tool = TypeVar("Tool", bound=Callable[..., Any])

logger = logging.getLogger("rulekit")


class Guard:
    """Checks calls against the rules of a ledger, and records them in it. See docs/guard.md.

    Any thread or task may use it. `rules` join the ledger as candidates and policies. One in
    `retry_every` of the calls that a rule vetoes goes through, to test the rule: give a number, or
    one for each tool, with 0 for never. `on_error` decides a call that cannot be checked.

    Such a retry spends from `budget` if its tool is in `costs`. If the tool is `irreversible`, it
    needs a yes from `approve`: a function of the request, or "terminal". See docs/risk.md.
    """

    def __init__(
        self,
        ledger: StrPath | None = None,
        *,
        rules: Program | StrPath | None = None,
        mapping: Mapping | StrPath | None = None,
        mode: Mode = "enforce",
        retry_every: int | Table[str, int] = DEFAULT_EVERY,
        on_error: OnError = "allow",
        learn: bool = True,
        today: Callable[[], date] = date.today,
        gate: Gate | None = None,
        costs: Table[str, float] | None = None,
        irreversible: Collection[str] = (),
        budget: float = 0,
        approve: Approve = None,
    ) -> None:
        _require_one_of("mode", mode, get_args(Mode))
        _require_one_of("on_error", on_error, get_args(OnError))
        program = rules if isinstance(rules, Program | None) else load_rules(rules)
        loaded = mapping if isinstance(mapping, Mapping | None) else Mapping.load(mapping)
        if not isinstance(gate, Gate | None):
            raise InputError("`gate` is a `Gate`, such as `Gate(noise=0)`")
        limits = limits_for_tools(budget, costs, irreversible, approve)
        opening = partial(Beliefs, ledger, learn=learn, gate=gate)
        worker = Worker(
            partial(Referee.opened, opening, program, mode, Retries(retry_every), limits)
        )
        fails_closed = on_error == "veto" and mode != "watch"
        self.desk = Desk(
            worker, loaded or Mapping(), today, limits.approver, fails_closed=fails_closed
        )
        """For the rest of rulekit. It is not part of the public API."""

    @overload
    def tool(
        self,
        function: Tool,
        /,
        *,
        name: str | None = None,
        on_veto: Handler | None = None,
        on_warning: Handler | None = None,
    ) -> Tool: ...

    @overload
    def tool(
        self,
        /,
        *,
        name: str | None = None,
        on_veto: Handler | None = None,
        on_warning: Handler | None = None,
    ) -> Callable[[Tool], Tool]: ...

    def tool(
        self,
        function: Callable[..., Any] | None = None,
        /,
        *,
        name: str | None = None,
        on_veto: Handler | None = None,
        on_warning: Handler | None = None,
    ) -> Any:
        """A decorator, sync or async. A vetoed call raises `Vetoed`, or returns `on_veto(check)`.

        `on_warning(check)` is called before the tool. Without it there are no warnings.
        """
        if function is None:
            return partial(self.tool, name=name, on_veto=on_veto, on_warning=on_warning)
        if not (callable(function) and (name := name or getattr(function, "__name__", None))):
            raise InputError("`tool` takes a function, and `name=` if that has no name")
        return GuardedTool(self, function, name, on_veto, on_warning).wrapper()

    def episode(
        self, name: str | int | None = None, *, group: str | int | None = None
    ) -> LiveEpisode:
        """One conversation, for a `with` block. The same name goes on with the same one."""
        return self.desk.episode(name, group)

    def check(
        self, tool: str, arguments: Any = None, *, warn: bool = True, defaults: Any = None
    ) -> Check:
        """Decide about a call. `arguments` is a dict, or the JSON text that a model wrote.

        Pass `warn=False` if the agent will not see warnings. Policies also read `defaults`, the
        tool's own values for arguments that are left out. A fault does not raise.
        """
        try:
            return self.desk.decide(self.desk.checking(tool, arguments, defaults, warn))
        except Exception as fault:
            return self.desk.after_fault(tool, fault)

    async def acheck(
        self, tool: str, arguments: Any = None, *, warn: bool = True, defaults: Any = None
    ) -> Check:
        """`check`, without blocking the event loop."""
        try:
            return await self.desk.adecide(self.desk.checking(tool, arguments, defaults, warn))
        except Exception as fault:
            return self.desk.after_fault(tool, fault)

    def record(
        self, check: Check, result: Any = None, *, error: BaseException | str | None = None
    ) -> Future[list[Update]]:
        """Record what a checked call returned, or its `error`. This neither waits nor raises.

        The next check sees it. The future holds what became of the rules, or why recording failed.
        """
        try:
            if isinstance(error, BaseException):
                reply = raised(error)
            else:
                reply = returned(result) if error is None else Reply(str(error), is_error=True)
        except Exception as fault:
            logger.warning("the guard cannot read what %s gave; %r", check.subject, fault)
            reply = None
        return self.desk.recording(check.subject, partial(self.desk.record_call, check.call, reply))

    def rules(self) -> list[Belief]:
        """Every rule of the ledger, once all that was recorded has been learned from."""
        return self.desk.worker.run(lambda referee: list(referee.caught_up()))

    def why(self, name: str) -> str:
        """The story of a rule, for a person. The agent must not see it."""
        return self.desk.worker.run(lambda referee: str(why(referee.caught_up(), name)))

    def risk(self) -> Account:
        """What the ledger's experiments have spent and asked, and what is left of the budget."""
        return self.desk.worker.run(Referee.account)

    def awaiting_approval(self) -> list[Belief]:
        """The committed rules that could veto, and whose present version nobody has approved."""
        return self.desk.worker.run(Referee.awaiting_approval)

    def approve(self, name: str, version: int | None = None) -> None:
        """Let the present version veto in mode `approve`. Refused if that is not `version`."""
        self.desk.worker.run(lambda referee: referee.approve(name, version, is_granted=True))

    def withdraw_approval(self, name: str) -> None:
        self.desk.worker.run(lambda referee: referee.approve(name, None, is_granted=False))

    def withdraw_policy(self, name: str) -> None:
        """Put a policy out of force, for every guard of the ledger."""
        self.desk.worker.run(lambda referee: referee.beliefs.withdraw_policy(name))

    def close(self) -> None:
        """Finish recording, and close the ledger. The end of the program does so too."""
        self.desk.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, _: object) -> Self:
        """Frameworks copy their tools and settings. The copies share the guard."""
        return self


def _require_one_of(option: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"`{option}` is one of {', '.join(choices)}, not {excerpt(str(value))}")
