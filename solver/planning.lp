% The shortest plan to an aim, on top of expectations.lp and risk.lp. Situations are time steps.

#defined horizon/1.
#defined option/1.      % an action that the agent can take
#defined rationed/2.    % an option, and the ration that it draws on
#defined ration/2.      % a ration, and how much of it is left
#defined unnamed/1.     % an unknown fact about something that has no name yet
#defined goal_met/1.
#defined aim/1.         % goal, look or test(Rule)
#defined overrule/0.    % the last action may be a vetoed one

% Take at most one action at a time, and stop for good when none is taken.
situation(0).
{ action(T, Action) : option(Action) } 1 :- situation(T), horizon(Horizon), T < Horizon.
acts(T) :- action(T, _).
situation(T + 1) :- acts(T).
last_action(T) :- acts(T), not acts(T + 1).

in_view(T, Fact) :- possible(T, Fact).

% Expected effects happen, and everything else persists.
listed(T + 1, Fact) :- expected(T, 1, Fact).
listed(T + 1, Fact) :- listed(T, Fact), acts(T), not expected(T, 0, Fact).
unknown(T + 1, Fact) :- unknown(T, Fact), acts(T), not expected(T, _, Fact), not seen(T, Fact).

% Looking makes an unknown fact known, and the plan may hope that it turns out true.
seen(T, Fact) :- reveals(T, Rule, _, Fact), trusted(Rule), unknown(T, Fact).
{ hoped(T, Fact) } :- seen(T, Fact), not expected(T, _, Fact), not unnamed(Fact).
listed(T + 1, Fact) :- hoped(T, Fact).

% Never take an action that is expected to fail, or more of one than is left.
excused(T) :- last_action(T), overrule.
:- expected_outcome(T, 0), not excused(T).
:- ration(Ration, Left), #count { T : action(T, Action), rationed(Action, Ration) } > Left.

% End in the goal, or with a look at something unknown, or with a test of a rule.
done :- aim(goal), goal_met(T), not acts(T).
done :- aim(look), last_action(T), seen(T, _).
done :- aim(test(Rule)), last_action(T), at_risk(T, Rule, _).
:- not done.

% Hope for as little as possible, then take as few steps as possible.
#minimize { 1@2, T, Fact : hoped(T, Fact) }.
#minimize { 1@1, T : acts(T) }.

#show action/2.
#show speaks/2.
