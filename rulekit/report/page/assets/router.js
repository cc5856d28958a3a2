// From the address to a view. Going back finds a view as it was left, with its scroll and focus.

const VIEWS = new Map([
  ["", (query) => overview(query)],
  ["rule", (_, name) => ruleView(name)],
  ["episodes", (query) => episodesView(query)],
  ["step", (_, position, name) => stepView(position, name)],
  ["ending", (_, number) => endingView(number)],
  ["definitions", definitionsView],
  ["about", aboutView],
]);
const VISITS_KEPT = 30;

const main = document.querySelector("main");
const reportTitle = document.getElementById("title").textContent;
const visits = new Map();
let visit = null;

function missing(why) {
  const back = h("p", h("a", { href: "#/" }, "Go to the overview"));
  return { title: "Not here", content: [heading("Not here"), h("p.lead", why), back] };
}

function viewAt(hash) {
  const [path, search] = hash.replace(/^#\/?/, "").split("?");
  const [name, ...parts] = path.split("/");
  try {
    const view = VIEWS.get(name)?.(new URLSearchParams(search), ...parts.map(decodeURIComponent));
    return view ?? missing("This page has no such view.");
  } catch (error) {
    if (error instanceof URIError) return missing("That address is malformed.");
    throw error;
  }
}

/** Put a search in the address, without a new entry in the history. */
function rememberQuery(values) {
  const search = new URLSearchParams(
    Object.entries(values).filter(([, value]) => value),
  ).toString();
  history.replaceState(
    history.state,
    "",
    `${location.hash.split("?")[0] || "#/"}${search && `?${search}`}`,
  );
}

function navigate() {
  const [last, focused] = [visit, document.activeElement];
  if (last) Object.assign(last, { scroll: scrollY, focused });
  visit = visits.get(history.state);
  if (!visit) {
    const view = viewAt(location.hash);
    visit = { ...view, element: h("div", view.content), scroll: 0 };
    history.replaceState(Math.random(), "");
    visits.set(history.state, visit);
    if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);
  }
  refill(main, visit.element);
  document.title = [visit.title, reportTitle].filter(Boolean).join(" · ");
  for (const tab of document.querySelectorAll(".masthead a")) {
    tab.ariaCurrent = tab.getAttribute("href") === visit.tab ? "page" : null;
  }
  if (last)
    (visit.focused ?? counterpart(focused) ?? main.querySelector("h1")).focus({
      preventScroll: true,
    });
  revealCurrentStep();
  scrollTo(0, visit.scroll);
}

/** The same control in the new view, so that Enter can be pressed on "Next" again and again. */
function counterpart(control) {
  const key = control.dataset.keepsFocus;
  return [...main.querySelectorAll("[data-keeps-focus]")].find(
    (each) => each.dataset.keepsFocus === key,
  );
}

function revealCurrentStep() {
  const current = main.querySelector(".steps [aria-current]");
  const list = current?.closest("ol");
  list?.scrollTo(0, current.offsetTop - list.clientHeight / 2);
}

function stepByKey(event) {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (rel) main.querySelector(`a[rel=${rel}]`)?.click();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
addEventListener("keydown", stepByKey);
navigate();
