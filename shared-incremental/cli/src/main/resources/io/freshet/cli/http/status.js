// Draws status.json once a second. Whatever comes from the server is set as text, never as markup.

const POLL_MILLIS = 1000;
const TIMEOUT_MILLIS = 5000;
/** Rates are averages over this many answers. */
const WINDOW = 6;

const recent = [];
const byId = (id) => document.getElementById(id);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Fills a list with [label, value] pairs, leaving out those with no value. */
function fill(list, pairs) {
  const rows = pairs.filter(([, value]) => value != null).map(([label, value, className]) => {
    const row = element("div", "", className);
    row.append(element("dt", label), element("dd", value));
    return row;
  });
  list.replaceChildren(...rows);
}

function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, count)) / 10));
  return `${(count / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const title = (relation) => (relation.schema === "public" ? relation.name : `${relation.schema}.${relation.name}`);

/** Rows a second; null until there are two answers. A count starts again when the lease moves. */
function rate(relation, status) {
  for (const earlier of recent) {
    const rows = earlier.relations.find(({ id }) => id === relation.id)?.rows;
    if (rows != null && relation.rows >= rows && earlier.millis < status.millis) {
      return ((relation.rows - rows) * 1000) / (status.millis - earlier.millis);
    }
  }
  return null;
}

/** The relations in columns, each to the right of its inputs and near them. */
function layOut(relations) {
  const known = new Map(relations.map((relation) => [relation.id, relation]));
  const depths = new Map();
  const depthOf = (id) => {
    if (!depths.has(id)) {
      depths.set(id, 0);
      depths.set(id, Math.max(0, ...(known.get(id)?.inputs ?? []).map((input) => depthOf(input) + 1)));
    }
    return depths.get(id);
  };
  const columns = [];
  relations.forEach((relation) => (columns[depthOf(relation.id)] ??= []).push(relation));
  const heights = new Map();
  const pull = ({ inputs }) => inputs.reduce((sum, id) => sum + (heights.get(id) ?? 0) / inputs.length, 0);
  columns.forEach((column) => {
    column.sort((left, right) => pull(left) - pull(right));
    column.forEach(({ id }, index) => heights.set(id, (index + 0.5) / column.length));
  });
  return columns.filter(Boolean);
}

function card(relation) {
  const node = byId("card").content.firstElementChild.cloneNode(true);
  node.dataset.status = relation.status;
  node.querySelector("h3").textContent = title(relation);
  node.querySelector(".kind").textContent = relation.kind;
  node.querySelector(".status").textContent = relation.status;
  fill(node.querySelector("dl"), [
    ["rows/s", relation.rate == null ? null : compact.format(relation.rate), "rate"],
    ["lag", relation.lag_seconds == null ? null : duration(relation.lag_seconds)],
    ["state", relation.state_bytes ? bytes(relation.state_bytes) : null],
    ["slot", relation.slot_bytes == null ? null : bytes(relation.slot_bytes)],
    ["backlog", relation.backlog_rows ? compact.format(relation.backlog_rows) : null],
    ["errors", relation.errors ? compact.format(relation.errors) : null, "errors"],
  ]);
  return node;
}

function edge(from, to, flowing) {
  const [x1, y1] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2];
  const [x2, y2] = [to.offsetLeft, to.offsetTop + to.offsetHeight / 2];
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${x1} ${y1} C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`);
  path.classList.toggle("flowing", flowing);
  return path;
}

function drawGraph(relations) {
  const cards = new Map(relations.map((relation) => [relation.id, { node: card(relation), rate: relation.rate }]));
  byId("columns").replaceChildren(...layOut(relations).map((members) => {
    const column = element("div", "", "column");
    column.append(...members.map(({ id }) => cards.get(id).node));
    return column;
  }));
  byId("edges").replaceChildren(...relations.flatMap(({ id, inputs }) => inputs
    .map((input) => cards.get(input))
    .filter(Boolean)
    .map((input) => edge(input.node, cards.get(id).node, input.rate > 0))));
}

function setVerdict(text, status) {
  byId("verdict").dataset.status = status;
  if (byId("verdict").textContent !== text) byId("verdict").textContent = text;
}

function draw(status) {
  const relations = status.relations.map((relation) => ({ ...relation, rate: rate(relation, status) }));
  const failing = relations.filter(({ error }) => error != null);
  const sum = (members, field) => members.reduce((total, relation) => total + (relation[field] ?? 0), 0);
  if (!status.maintained) setVerdict("No process maintains the views", "failing");
  else if (failing.length) setVerdict(`${failing.length} failing`, "failing");
  else setVerdict(status.maintainer ? "Nothing is failing" : "Another process maintains the views", "running");
  byId("deployment").textContent = status.deployment;
  fill(byId("totals"), !status.maintainer ? [] : [
    ["Rows in a second", compact.format(sum(relations.filter(({ inputs }) => !inputs.length), "rate"))],
    ["Largest lag", duration(Math.max(0, ...relations.map(({ lag_seconds }) => lag_seconds ?? 0)))],
    ["State", bytes(sum(relations, "state_bytes"))],
    ["Memory", `${bytes(status.memory_used_bytes)} of ${bytes(status.memory_limit_bytes)}`],
    ["Mean checkpoint", status.checkpoints ? duration(status.checkpoint_seconds / status.checkpoints) : null],
  ]);
  byId("failures").hidden = !failing.length;
  // Left alone while it is the same, so that its text can be selected.
  const reasons = failing.map((relation) => [title(relation), relation.error]);
  if (byId("reasons").textContent !== reasons.flat().join("")) fill(byId("reasons"), reasons);
  byId("empty").hidden = relations.length > 0;
  drawGraph(relations);
}

async function poll() {
  try {
    // Built from the origin, since fetch refuses an address with a password in it.
    const address = new URL("status.json", location.origin + location.pathname);
    const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MILLIS) });
    const status = await response.json();
    if (!response.ok) throw new Error(status.error.message);
    draw(status);
    recent.push(status);
    recent.splice(0, recent.length - WINDOW);
    document.body.classList.remove("stale");
  } catch (error) {
    setVerdict(`No news from the server: ${error.message}`, "failing");
    document.body.classList.add("stale");
  }
  setTimeout(poll, POLL_MILLIS);
}

poll();
