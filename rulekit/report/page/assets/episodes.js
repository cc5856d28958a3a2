// The list of episodes, and moving through one of them.

const NEARBY = 30; // steps listed on either side of the present one

function episodesView(query) {
  const filter = { q: query.get("q") ?? "", with: query.get("with") ?? "" };
  const tests = new Map([
    ["", ["All", () => true]],
    ["changes", ["Rules changed", (episode) => changesIn(episode).length > 0]],
    ["vetoes", ["Vetoes", (episode) => episode.vetoes > 0]],
    ["losses", ["Lost", (episode) => episode.result === "lost"]],
  ]);
  const all = [...episodes.values()];
  const hasResults = all.some((episode) => episode.result);
  const columns = ["Episode", hasResults && "Result", "#Steps", "#Vetoes", "Belief change"].filter(
    Boolean,
  );
  const results = h("div");
  const show = () => {
    const [, passes] = tests.get(filter.with) ?? tests.get("");
    const found = all.filter((episode) => passes(episode) && matches(episode.name, filter.q));
    const cells = (episode) => episodeCells(episode, hasResults);
    refill(
      results,
      found.length ? table("Episodes", columns, found, cells) : note("No episode matches."),
    );
  };
  const change = (key) => (value) => {
    filter[key] = value;
    rememberQuery(filter);
    show();
  };
  const options = [...tests]
    .filter(([, [, passes]]) => all.some(passes))
    .map(([key, [label]]) => [key, label]);
  const [kept, total] = data.coverage.episodes;
  show();
  return {
    title: "Episodes",
    tab: "#/episodes",
    content: [
      heading("Episodes"),
      leftOut(total - kept, "episode"),
      all.length
        ? [
            h(
              "div.tools",
              searchBox("Search episodes", filter.q, change("q")),
              choice("Show", options, filter.with, change("with")),
            ),
            results,
          ]
        : h("p.lead", "There is none to show."),
    ],
  };
}

const changesIn = (episode) => episode.steps.flatMap((step) => turnsAt.get(step.position) ?? []);

function episodeCells(episode, hasResults) {
  const isWhole = episode.steps.length === episode.length;
  return [
    h("a", { href: address.episode(episode) }, named(episode.name)),
    ...(hasResults ? [resultOf(episode)] : []),
    [number(episode.length), !isWhole && h("small", `${number(episode.steps.length)} here`)],
    number(episode.vetoes),
    few(changesIn(episode), (turn) => [ruleLink(turn.rule), ` ${turn.event}`]),
  ];
}

function resultOf({ result }, prefix = "") {
  return result && tag(prefix + result, { won: "good", lost: "bad" }[result]);
}

/** The places at which the stepper can stand: each kept step, and any decisions after the last. */
function stopsOf(episode) {
  const stops = episode.steps.map((step) => ({ step, href: address.step(step.position) }));
  const hasEnding = episode.closing.items.length > 0 || !stops.length;
  return hasEnding ? [...stops, { href: address.ending(episode) }] : stops;
}

/** The frame around one step, or around the ending if there is no `step`. */
function stepper(episode, step, content) {
  const stops = stopsOf(episode);
  const here = stops.findIndex((stop) => stop.step === step);
  const all = [...episodes.values()];
  const [before, after] = [-1, 1].map((way) => all[all.indexOf(episode) + way]);
  const move = (rel, stop, beyond, label, labelBeyond) => {
    const href = (stop ?? beyond)?.href;
    const attributes = href
      ? { href, rel, "data-keeps-focus": rel }
      : { role: "link", "aria-disabled": "true" };
    return h("a.button", attributes, stop || !beyond ? label : labelBeyond);
  };
  const title = [
    "Episode ",
    named(episode.name),
    step ? `, step ${step.step}` : ", after its steps",
  ];
  return {
    title: h("span", title).textContent,
    tab: "#/episodes",
    content: [
      h(
        "div.title",
        heading(title),
        resultOf(episode, "episode "),
        h(
          "nav.moves",
          { "aria-label": "Step" },
          move(
            "prev",
            stops[here - 1],
            before && stopsOf(before).at(-1),
            "← Previous",
            "← Previous episode",
          ),
          move("next", stops[here + 1], after && stopsOf(after)[0], "Next →", "Next episode →"),
        ),
      ),
      h("div.stepper", h("div.step", content), stepList(episode, stops, here)),
    ],
  };
}

function stepList(episode, stops, here) {
  const isNear = (i) => Math.abs(i - here) <= NEARBY || i === 0 || i === stops.length - 1;
  const item = ({ step, href }, i) =>
    h(
      "li",
      i > 0 && (!isNear(i - 1) || step?.index > stops[i - 1].step.index + 1) && h("span.skip", "⋯"),
      h(
        "a",
        { href, "aria-current": i === here && "step", "data-keeps-focus": href },
        h("span.ordinal", step?.step ?? "end"),
        step && [code(step.action), stepSigns(step)],
      ),
    );
  return h(
    "nav.steps",
    { "aria-label": "Steps of this episode" },
    h(
      "ol",
      stops.map((stop, i) => isNear(i) && item(stop, i)),
    ),
    leftOut(episode.length - episode.steps.length, "step"),
  );
}

function stepSigns(step) {
  return h(
    "span.signs",
    step.struck && tag("struck", "edit"),
    step.forbiddenBy.length > 0 && tag("forbidden", "edit"),
    step.decisions.items.some((decision) => decision.isVeto) && tag("veto", "warn"),
    step.verdicts.some((verdict) => verdict.finding === "counterexample") && tag("miss", "bad"),
    turnsAt.has(step.position) && tag("change"),
  );
}
