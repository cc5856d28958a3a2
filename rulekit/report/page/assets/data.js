// The embedded data, and ways into it. Users choose names, so every index is a Map.

const data = JSON.parse(document.getElementById("data").textContent);

const STATUSES = ["committed", "demoted", "candidate", "retired"];

const rules = new Map(data.rules.map((rule) => [rule.name, rule]));
const steps = new Map(data.steps.map((step) => [step.position, step]));
const episodes = new Map(data.episodes.map((e) => [e.number, { ...e, steps: [] }]));
for (const step of data.steps) episodes.get(step.episode).steps.push(step);

/** By position, what became of rules over that transition. */
const turnsAt = new Map();
for (const rule of data.rules) {
  for (const turn of [...rule.history.early, ...rule.history.late]) {
    if (!turn.place) continue;
    const { position } = turn.place;
    if (!turnsAt.has(position)) turnsAt.set(position, []);
    turnsAt.get(position).push({ ...turn, rule: rule.name });
  }
}

const texts = (list) => list.items.map((i) => data.texts[i]);
const withStatus = (status) => data.rules.filter((rule) => rule.status === status);
const isAbridged = Object.values(data.coverage).some(([kept, total]) => kept < total);

function placeOf(step) {
  return { position: step.position, episode: episodes.get(step.episode).name, step: step.step };
}

const address = {
  rule: (name) => `#/rule/${encodeURIComponent(name)}`,
  step: (position, rule) => `#/step/${position}${rule ? `/${encodeURIComponent(rule)}` : ""}`,
  ending: (episode) => `#/ending/${episode.number}`,
  episode: (e) => (e.steps.length ? address.step(e.steps[0].position) : address.ending(e)),
};
