// The curve under the timeline. A bin is its start, its end, its hits and its trials.

const MEASURES = {
  won: { name: "Episodes won", meaning: "The share of episodes that the agent won." },
  accepted: {
    name: "Actions accepted",
    meaning: "The share of actions that the environment accepted, which is not success at a task.",
  },
  "borne out": {
    name: "Predictions right",
    meaning: "Of the steps that tested a committed rule, the share that contradicted none.",
  },
};
const FEW = 5; // trials, in a bin that is drawn as a dot

const totals = (bins) => [sum(bins.map((bin) => bin[2])), sum(bins.map((bin) => bin[3]))];
const unit = data.axis.countsEpisodes ? "episode" : "transition";

function curvePlot({ measure, bins }) {
  const middle = ([start, end]) => (start + end) / 2 / (data.axis.length || 1);
  const span = smoothing(bins);
  const points = bins.map((bin, i) => `${middle(bin)},${1 - smoothed(bins, i, span)}`);
  const dot = (bin) => {
    const style = { left: along(middle(bin)), top: along(1 - bin[2] / bin[3]) };
    return h(bin[2] ? "span.dot" : "span.dot.hollow", { style, title: binTold(bin) });
  };
  const [hits, trials] = totals(bins);
  const label = `${MEASURES[measure].name}: ${number(hits)} of ${number(trials)}. A table follows.`;
  return h(
    "div.track.plot",
    { role: "img", "aria-label": label },
    [0, 0.5, 1].map((share) =>
      h("span.level", { style: { top: along(1 - share) } }, h("span", percent(share))),
    ),
    svg(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      svg("polyline", { points: points.join(" ") }),
    ),
    bins.every((bin) => bin[3] < FEW) && bins.map(dot),
  );
}

/** How many trials each point of the line should stand for. */
const smoothing = (bins) => Math.min(Math.max(FEW, Math.round(totals(bins)[1] / 30)), 50);

/** The share in a bin, together with as many before it as it takes to have enough trials. */
function smoothed(bins, last, span) {
  let [hits, trials] = [0, 0];
  for (let i = last; i >= 0 && trials < span; i--) {
    hits += bins[i][2];
    trials += bins[i][3];
  }
  return hits / trials;
}

const stretch = ([start, end]) =>
  end - start > 1 ? `${number(start + 1)} to ${number(end)}` : number(end);
const binTold = (bin) => `${capital(unit)} ${stretch(bin)}: ${number(bin[2])} of ${number(bin[3])}`;

function curveCaption({ measure, bins }) {
  const span = smoothing(bins);
  const hasOutcomes = data.curves[0].measure === "won";
  const cells = (bin) => [
    stretch(bin),
    `${number(bin[2])} of ${number(bin[3])}`,
    percent(bin[2] / bin[3]),
  ];
  return h(
    "details.caption",
    h(
      "summary",
      !hasOutcomes && "This ledger does not record who won an episode. ",
      MEASURES[measure].meaning,
      bins.some((bin) => bin[3] < span) && ` The line is a moving average of about ${span}.`,
    ),
    table(MEASURES[measure].name, [capital(`${unit}s`), "#Count", "#Share"], bins, cells, 100),
  );
}
