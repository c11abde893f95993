// The page is a function of `state`. contents.py describes `report`, and computes every number in it.

const report = JSON.parse(byId("contents").textContent);
const topicByNumber = new Map(report.topics.map((topic) => [topic.number, topic]));
const FIRST_DOCUMENTS = 4;
const FIRST_GROUPS = 15;
const HEAT_ROWS = 40; // enough to overflow their box
const CAPTIONS = 60;
const MAP_SIDE = 400;
const state = {
  topic: report.topics[0],
  step: report.relevances.indexOf(0.6),
  word: undefined,
  allDocuments: false,
  allGroups: false,
};

// Places in `topic.words`, best first at the slider's relevance.
const ranked = (topic) => topic.orders[state.step];
const wordsOf = (topic, n) =>
  ranked(topic).slice(0, n).map((place) => report.words[topic.words[place]]);
const nameOf = (topic) => topic.name ?? (wordsOf(topic, 3).join(", ") || "(empty)");
const labelOf = (topic) => `${topic.number} · ${nameOf(topic)}`;
const coherenceOf = (topic) => (topic.coherence === null ? "–" : signed(topic.coherence, 2));

// The topics that use the sought word most, each with its share of the word's uses.
function uses() {
  const pairs = report.wordTopics[state.word] ?? [];
  const shares = new Map();
  for (let i = 0; i < pairs.length; i += 2) {
    shares.set(topicByNumber.get(pairs[i]), pairs[i + 1] / report.wordCounts[state.word]);
  }
  return shares;
}

function choose(topic) {
  Object.assign(state, { topic, allDocuments: false });
  for (const row of byId("topics").children) {
    row.setAttribute("aria-current", row.dataset.topic === String(topic.number));
  }
  drawTopic();
}

function visit(topic) {
  choose(topic);
  location.replace(`#topic-${topic.number}`);
  const [list, row] = [byId("topics"), document.querySelector('#topics [aria-current="true"]')];
  const above = row ? row.offsetTop - list.scrollTop : 0;
  if (above < 0 || above > list.clientHeight - 40) list.scrollTop += above - list.clientHeight / 2;
  const { top } = byId("detail").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("detail").scrollIntoView();
}

function drawList() {
  const searching = byId("search").value.trim() !== "";
  const shares = searching ? uses() : new Map(report.topics.map((topic) => [topic, topic.share]));
  const most = Math.max(...shares.values());
  const rows = [...shares].map(([topic, share]) => {
    const words = html("span", { class: "list" }, wordsOf(topic, 8).join(", ") || "(empty)");
    if (topic.name !== null) words.prepend(html("b", {}, `${topic.name}: `));
    return html(
      "button",
      {
        class: "row",
        "data-topic": topic.number,
        "aria-current": topic === state.topic,
        onclick: () => visit(topic),
      },
      html("b", {}, topic.number),
      words,
      html("span", {}, percent(share), track(fill(share / most))),
      html("span", {}, coherenceOf(topic)),
    );
  });
  byId("topics").replaceChildren(...rows);
  byId("share-head").textContent = searching ? "Its uses" : "Share";
  byId("lambda").textContent = `λ = ${report.relevances[state.step].toFixed(1)}`;
}

function drawTopic() {
  const { topic } = state;
  byId("topic-title").replaceChildren(html("b", {}, `Topic ${topic.number}`), nameOf(topic));
  const facts = [`${percent(topic.share)} of all tokens`, `coherence ${coherenceOf(topic)}`];
  byId("topic-facts").textContent = facts.slice(0, topic.coherence === null ? 1 : 2).join(" · ");
  drawWords();
  drawMap();
  drawGroups();
  drawDocuments();
}

function drawWords() {
  const { topic } = state;
  const most = Math.max(...ranked(topic).map((place) => report.wordCounts[topic.words[place]]));
  const bars = ranked(topic).map((place) => {
    const [word, here] = [topic.words[place], topic.counts[place]];
    const [text, all] = [report.words[word], report.wordCounts[word]];
    const title = `${text}: ${count(here)} of its ${count(all)} uses. Click to see its topics.`;
    const fills = [fill(all / most, "pale"), fill(here / most)];
    return bar("button", { title, onclick: () => seek(word) }, text, fills, count(here));
  });
  byId("words").replaceChildren(...bars);
}

function drawMap() {
  const chosen = state.topic;
  const related = chosen.related.map((number) => topicByNumber.get(number));
  const found = uses();
  const lines = related.map(({ x, y }) => svg("line", { x1: chosen.x, y1: chosen.y, x2: x, y2: y }));
  const circles = report.topics.map((topic) => {
    const { x, y, r, number } = topic;
    const kinds = { chosen: topic === chosen, related: related.includes(topic), found: found.has(topic) };
    const size = Math.min(13, (2.9 * r) / Math.max(2, String(number).length));
    return svg(
      "g",
      {
        class: Object.keys(kinds).filter((kind) => kinds[kind]).join(" "),
        "data-topic": number,
        onclick: () => visit(topic),
      },
      svg("title", {}, labelOf(topic)),
      svg("circle", { cx: x, cy: y, r }),
      svg("text", { x, y, style: `font-size:${size}px` }, size < 8 ? "" : number),
    );
  });
  const named = [...new Set([chosen, ...found.keys(), ...related, ...report.topics])].map(
    (topic, i) => ({ ...topic, text: i < CAPTIONS ? (topic.name ?? wordsOf(topic, 1)[0]) : "" }),
  );
  byId("map").replaceChildren(...lines, ...circles, ...captions(named, MAP_SIDE));
  byId("map").classList.toggle("searching", found.size > 0);
  const chips = related.map((topic) => chip(labelOf(topic), () => visit(topic)));
  byId("related").replaceChildren(chips.length ? "Closest:" : "", ...chips);
}

function drawDocuments() {
  const { topic } = state;
  const listed = new Set(ranked(topic).map((place) => topic.words[place]));
  const marked = (part) => {
    if (typeof part === "string") return part;
    const [text, word] = part;
    const kind = `${listed.has(word) ? "listed" : ""} ${word === state.word ? "sought" : ""}`;
    return html("mark", { class: kind }, text);
  };
  const shown = topic.documents.slice(0, state.allDocuments ? undefined : FIRST_DOCUMENTS);
  const articles = shown.map(({ label, share, parts }) =>
    html(
      "article",
      {},
      html("div", { class: "hint" }, html("span", { class: "clip", title: label }, label), html("b", {}, percent(share))),
      html("p", { dir: "auto" }, ...parts.map(marked)),
    ),
  );
  byId("documents").replaceChildren(...articles);
  byId("more").hidden = shown.length === topic.documents.length;
  byId("documents-card").hidden = !shown.length;
}

const chosenColumn = () => report.columns[byId("column").selectedIndex];

function drawGroups() {
  const column = chosenColumn();
  if (!column) return;
  const place = report.topics.indexOf(state.topic);
  const average = column.averages[place];
  const groups = column.groups.map((text, i) => {
    const y = column.shares[place][i];
    const title = `${text}: ${percent(y)}, over ${count(column.sizes[i])} documents`;
    return { text, x: column.places?.[i], y, title };
  });
  const high = 1.05 * Math.max(1e-4, ...groups.map((group) => group.y));
  // Numbers and dates make a line. Other values, and the blank among numbers, make bars.
  const points = groups.filter((group) => group.x !== undefined);
  const others = groups.slice(points.length);
  if (!column.ordered) others.sort((a, b) => b.y - a.y);
  const mean = () => html("i", { class: "average", style: `left:${(100 * average) / high}%` });
  const shown = others.slice(0, state.allGroups ? undefined : FIRST_GROUPS);
  const parts = shown.map(({ text, y, title }) =>
    bar("div", { title }, text, [fill(y / high), mean()], percent(y)),
  );
  if (points.length) {
    const format = (share) => `${Number((100 * share).toPrecision(6))}%`;
    const width = byId("groups").clientWidth;
    parts.unshift(lineChart({ width, points, labels: points, low: 0, high, format, average }));
  }
  if (shown.length < others.length) {
    parts.push(chip(`Show all ${others.length}`, () => { state.allGroups = true; drawGroups(); }));
  }
  byId("groups").replaceChildren(...parts);
  byId("groups-hint").textContent =
    `The mean share of topic ${state.topic.number} in each group's documents. ` +
    `The dashed line is the mean over all of them, ${percent(average)}.`;
}

function drawOverview() {
  if (!byId("overview").open) return;
  const { groups, shares } = chosenColumn();
  const heads = groups.map((group) => html("th", { title: group }, html("div", { class: "clip" }, group)));
  const most = Math.max(...shares.map((row) => Math.max(...row)));
  const row = (topic) => {
    const name = html("button", { class: "clip", onclick: () => visit(topic) }, labelOf(topic));
    const cells = shares[report.topics.indexOf(topic)].map((share, i) =>
      html("td", { title: `${groups[i]}: ${percent(share)}`, style: `--heat:${100 * (share / most) ** 0.7}%` }),
    );
    return html("tr", {}, html("th", {}, name), ...cells);
  };
  // Rows are made as the reader scrolls to them: all at once could be 100,000 cells.
  const [box, body] = [byId("heat"), html("tbody", {})];
  const extend = () => body.append(...report.topics.slice(body.rows.length).slice(0, HEAT_ROWS).map(row));
  extend();
  box.onscroll = () => {
    if (box.scrollTop + 1.2 * box.clientHeight > box.scrollHeight) extend();
  };
  const head = html("thead", {}, html("tr", {}, html("th", {}), ...heads));
  box.replaceChildren(html("table", {}, head, body));
}

function drawTrace() {
  const points = report.trace.map(([x, y]) => ({ x, y, title: `sweep ${count(x)}: ${signed(y, 4)}` }));
  if (points.length < 2) return byId("trace").replaceChildren("Too few sweeps to draw.");
  const values = points.map((point) => point.y);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = 0.06 * (most - least) + 0.001;
  const labels = ticks(points[0].x, points.at(-1).x, 8).filter(Number.isInteger).map((x) => ({ x, text: count(x) }));
  const format = (value) => String(value).replace("-", "−");
  const width = byId("trace").clientWidth;
  byId("trace").replaceChildren(lineChart({ width, points, labels, low: least - margin, high: most + margin, format }));
}

// Search ignores case, accents and the joiner of phrases.
const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[\s_]+/g, " ").trim();
let plainWords;

// The word itself, then words that start so, then words that hold it; the commonest first.
function matching(typed) {
  const query = plain(typed);
  if (!query) return [];
  plainWords ??= report.words.map(plain);
  const ranks = [[], [], [], []];
  plainWords.forEach((word, id) => {
    const at = word.indexOf(query);
    if (at >= 0) ranks[report.words[id] === typed ? 0 : word === query ? 1 : at ? 3 : 2].push(id);
  });
  return ranks.flat().slice(0, 8);
}

function search(word) {
  const typed = byId("search").value.trim();
  const matches = matching(typed);
  state.word = word ?? matches[0];
  const chips = matches.map((id) =>
    chip(`${report.words[id]} ${count(report.wordCounts[id])}`, () => search(id), { "aria-pressed": id === state.word }),
  );
  if (typed && !matches.length) chips.push(`No such word among the ${count(report.words.length)} in this report.`);
  if (typed) chips.push(chip("× all topics", () => seek()));
  byId("matches").replaceChildren(...chips);
  const found = uses();
  if (found.size && word === undefined) [state.topic] = found.keys();
  drawList();
  drawTopic();
}

function seek(word) {
  byId("search").value = report.words[word] ?? "";
  search(word);
  byId("search").scrollIntoView({ block: "nearest" });
}

function followAddress() {
  const topic = topicByNumber.get(Number(/^#topic-(\d+)$/.exec(location.hash)?.[1]));
  if (topic && topic !== state.topic) choose(topic);
}

document.querySelector("main").hidden = false;
Object.assign(byId("relevance"), { max: report.relevances.length - 1, value: state.step });
byId("column").append(...report.columns.map(({ name }) => html("option", {}, name)));
byId("notes").append(...report.notes.map((note) => html("li", {}, note)));
byId("documents-hint").textContent = report.documentsHint;
byId("groups-card").hidden = !report.columns.length;
byId("search").oninput = () => search();
byId("overview").ontoggle = drawOverview;
byId("column").onchange = () => { drawGroups(); drawOverview(); };
byId("more").onclick = () => { state.allDocuments = true; drawDocuments(); };
byId("relevance").oninput = (event) => {
  state.step = Number(event.target.value);
  drawList();
  drawTopic();
};
byId("relevance").onchange = drawOverview;
onresize = () => { drawGroups(); drawTrace(); };
onhashchange = followAddress;
drawList();
drawTopic();
drawTrace();
followAddress();
