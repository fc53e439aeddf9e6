"use strict";
// Everything from a site enters the page as a text node, never as markup.
// The whole view is in the URL's fragment, so it can be linked to, and Back works.
const PAGE_SIZE = 50;
const FILTERS = ["show", "declared", "encoding", "trend", "q"];

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);

// The data

const data = JSON.parse(byId("data").textContent);
const [meanings, groups] = [data.meanings, data.groups].map((object) => new Map(Object.entries(object)));
const [details, hints, spellings] = [data.details, data.hints, data.spelled].map((pairs) => new Map(pairs));
const spelled = (host) => spellings.get(host) ?? host;
const columns = new Map(all("th.n button").map((button) => [button.dataset.sort, button.textContent]));
const trends = new Map();
for (const [name, group, direction, summary] of data.trends) {
  trends.set(name, [...trends.get(name) ?? [], { group, direction, summary }]);
}

const squeezed = (label) => label.toLowerCase().replace(/[-_]/g, "");

// One name for all of an encoding's labels: cp1251 is windows-1251.
function encodingOf(label) {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return squeezed(label);
  }
}

for (const pattern of data.patterns) {
  const labels = [pattern.header, pattern.meta, pattern.encoding, pattern.declared].filter(Boolean);
  const names = pattern.names.filter((name) => name !== "responses" && name !== "right");
  pattern.words = [...labels, ...names].join(" ").toLowerCase();
  pattern.encodings = new Set([...labels.map(encodingOf), ...pattern.codecs.map(squeezed)]);
  pattern.isTrouble = data.troubles.includes(pattern.tone);
}
const domains = data.domains.map((row, rank) => {
  const domain = { name: row[0], rank, entries: [], matching: 0, responses: 0, garbled: 0, mislabelled: 0, repaired: 0, lost: 0, unsure: 0, binary: 0, share: 0 };
  for (let i = 1; i < row.length; i += 3) {
    const entry = { host: row[i] + row[0], pattern: data.patterns[row[i + 1]], pages: row[i + 2] };
    domain.entries.push(entry);
    for (const name of entry.pattern.names) if (name in domain) domain[name] += entry.pages;
    if (entry.pattern.isTrouble) domain.share += entry.pages;
  }
  domain.share /= domain.responses + domain.binary || 1;
  return domain;
});

// Filters

// The host in whatever was pasted: a domain, or an address with or without its scheme.
const hostIn = (word) => word.toLowerCase().normalize().replace(/^(?:[a-z]*:?\/\/)?(?:[^/@]*@)?([^/?#]+?)\.?(?::\d*)?(?:[/?#].*)?$/, "$1");

function domainNamed(name) {
  const host = hostIn(name);
  const is = (own) => own === name || own === host || spelled(own) === host;
  const holds = (own) => host.endsWith(`.${own}`) || host.endsWith(`.${spelled(own)}`);
  return domains.find((domain) => is(domain.name)) ?? domains.find((domain) => domain.name.includes(".") && holds(domain.name));
}

function matcherFor(view) {
  const [declared, encoding] = [view.get("declared"), view.get("encoding")];
  const words = (view.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean)
    .map((text) => ({ text, host: hostIn(text), encoding: encodingOf(text) }));
  for (const pattern of data.patterns) {
    pattern.fits = view.getAll("show").every((name) => pattern.names.includes(name))
      && (!declared || pattern.declared === declared) && (!encoding || pattern.encoding === encoding);
    pattern.missing = words.filter((word) => !pattern.words.includes(word.text) && !pattern.encodings.has(word.encoding));
  }
  const isIn = (host, word) => host.includes(word.host) || word.host === `www.${host}`;
  return ({ host, pattern }) => pattern.fits && pattern.missing.every((word) => isIn(host, word) || isIn(spelled(host), word));
}

// Drawing

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function viewLink(className, changes, text) {
  const node = element("a", className, text);
  node.dataset.changes = new URLSearchParams(changes);
  return node;
}

function chart(tones) {
  const present = data.tones.filter((tone) => tones[tone]);
  const bar = element("div", "chart", ...present.map((tone) => {
    const part = element("i", tone);
    part.style.flexGrow = tones[tone];
    return part;
  }));
  bar.title = present.map((tone) => `${number(tones[tone])} ${tone}`).join(", ");
  bar.setAttribute("role", "img");
  return bar;
}

const tag = (name) => Object.assign(viewLink("tag", { show: name }, name), { title: meanings.get(name) ?? "" });

function address({ url, shortened }) {
  const node = !shortened && /^https?:\/\//.test(url) ? Object.assign(element("a", "address", url), { href: url })
    : element("span", "address", url, shortened ? element("span", "tag", "shortened") : "");
  if (shortened) node.title = "Private parts of this address are not stored. CHARSET_LOG keeps whole addresses.";
  return element("div", "", node);
}

function samplesOf({ scrapy, resolved, lost, readings }) {
  const samples = [];
  if (readings) {
    samples.push(...Object.entries(readings).map(([name, text], i) => [i ? "binary" : "unsure", `${i ? "Or, as" : "Our guess,"} ${name}`, text]));
  } else if (scrapy !== resolved) {
    samples.push(["garbled", "Stock Scrapy reads", scrapy]);
    if (resolved !== lost) samples.push(["right", "scrapy-charset reads", resolved]);
  }
  if (lost) samples.push(["lost", "Damage that remains", lost]);
  return samples;
}

// Pages often share a sample, such as their site's name. It is shown once, under the last of them.
function example(page, index, pages) {
  const samples = samplesOf(page);
  if (!samples.length || `${samples}` === `${samplesOf(pages[index + 1] ?? {})}`) return address(page);
  const boxes = samples.map(([tone, title, text]) => element("div", tone, element("small", "", title), element("bdi", "", text)));
  return element("div", "", address(page), element("div", "samples", ...boxes));
}

function entryBlock({ host, pattern, pages }, examples) {
  const label = (raw) => (raw === null ? "none" : element("code", "", raw));
  const advice = pattern.advice.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
  const facts = pattern.encoding
    ? [`${counted(pages, "page")} ${pattern.stock === "unknown" ? "forced to" : "in"} ${pattern.encoding} · header `, label(pattern.header), " · meta ", label(pattern.meta), ` · ${pattern.status}`]
    : [`${number(pages)} ${pattern.status}`, pattern.header ? ` · ${pattern.header}` : ""];
  return element("div", `pattern ${pattern.tone}`,
    element("p", "muted", `${spelled(host)} · `, ...facts),
    element("p", "", ...advice),
    ...pattern.findings.map((finding) => element("p", "muted", tag(finding), meanings.get(finding) ?? "")),
    ...(examples ?? []).map(example));
}

function historyTable(history) {
  const cells = (kind, texts) => texts.map((text) => element(kind, "n", text));
  const head = element("tr", "", element("th", "", "Run"), ...cells("th", ["Pages", "Garbled", "Wrongly declared", "Lost"]), element("th", ""));
  const rows = history.map((run) => element("tr", "", element("td", "", run[0]),
    ...cells("td", run.slice(1, -1).map(number)), element("td", "", chart(run.at(-1)))));
  return element("table", "history", element("thead", "", head), element("tbody", "", ...rows));
}

const summariesOf = (name) => (trends.get(name) ?? []).map((trend) => trend.summary);

function noteFor(domain) {
  const { name, responses, garbled, mislabelled, lost, unsure } = domain;
  const flawed = domain.entries.filter(({ pattern }) => pattern.findings.length || !pattern.encoding).slice(0, 5);
  return [
    `${spelled(name)}: of ${counted(responses, "page")}, ${number(garbled)} garbled by stock Scrapy, ${number(mislabelled)} wrongly declared, ${number(lost)} lost, ${number(unsure)} unsure.`,
    ...summariesOf(name),
    ...flawed.map(({ host, pages, pattern }) => `- ${spelled(host)}, ${counted(pages, pattern.encoding ? "page" : "response")}: ${pattern.advice}`),
  ].join("\n");
}

function wideRow(className, ...children) {
  return element("tr", className, Object.assign(element("td", "", ...children), { colSpan: columns.size + 3 }));
}

// A filter chooses which patterns come first. It hides none, as the rest may be what is wrong.
function detail(domain, matches) {
  const { examples, history } = details.get(domain.rank) ?? { examples: [], history: [] };
  const [reason, line] = hints.get(domain.rank) ?? [];
  const most = data.isDrillDown ? Infinity : PAGE_SIZE;
  const [first, others] = [true, false].map((wanted) => domain.entries
    .map((entry, index) => [entry, examples[index]])
    .filter(([entry]) => matches(entry) === wanted)
    .filter(([, samples], index) => index < most || samples));
  const isWhole = domain.entries.every((_, index) => examples[index]);
  const note = Object.assign(element("textarea", "", noteFor(domain)), { readOnly: true, rows: 4, ariaLabel: "A note to copy" });
  note.addEventListener("focus", () => note.select());
  return wideRow("detail",
    ...summariesOf(domain.name).map((summary) => element("p", "", summary)),
    history.length ? historyTable(history) : "",
    line ? element("p", "hint", reason, element("code", "", line)) : "",
    ...first.map((pair) => entryBlock(...pair)),
    first.length && others.length ? element("p", "others", "Its other pages, outside the filter") : "",
    ...others.map((pair) => entryBlock(...pair)),
    isWhole ? "" : element("p", "muted", "For all patterns and samples, make a report with ", element("code", "", `--domain ${domain.name}`)),
    element("details", "", element("summary", "", "A note for a colleague"), note));
}

function rowsOf(domain, isOpen, matches) {
  const { name, entries } = domain, tones = {};
  for (const { pattern, pages } of entries) tones[pattern.tone] = (tones[pattern.tone] ?? 0) + pages;
  const findings = new Set(entries.flatMap(({ pattern }) => (pattern.encoding ? pattern.findings : pattern.status)));
  const toggle = Object.assign(element("button", "", spelled(name)), { id: `domain-${domain.rank}`, ariaExpanded: isOpen });
  const marks = (trends.get(name) ?? []).map(({ group, direction }) => element("span", `tag trend ${group}`, direction));
  const counts = [...columns].map(([key, title]) => {
    const cell = element("td", `n ${key} ${domain[key] ? "" : "zero"}`, number(domain[key]));
    cell.dataset.title = title;
    return cell;
  });
  // Two names can look alike, so the one that is sent is shown too.
  const row = element("tr", "domain", element("td", "", toggle, ...marks, spelled(name) === name ? "" : element("small", "", name)),
    element("td", "", chart(tones)), ...counts, element("td", "", ...[...findings].map(tag)));
  row.addEventListener("click", (event) => {
    if (event.target.closest("a")) return;
    const top = row.getBoundingClientRect().top;
    go({ domain: isOpen ? "" : name });
    // The row stays under the pointer, even if a domain above it has closed.
    const again = byId(toggle.id);
    if (again) scrollBy(0, again.closest("tr").getBoundingClientRect().top - top);
    (again ?? byId("list-title")).focus();
  });
  return isOpen ? [row, detail(domain, matches)] : [row];
}

function describeFilter(view, found) {
  const [, declared, encoding, trend, q] = FILTERS.map((key) => view.get(key));
  const chips = [
    ...view.getAll("show").map((name) => [{ show: name }, name]),
    [{ declared: "", encoding: "" }, [declared && `declared ${declared}`, encoding && `in ${encoding}`].filter(Boolean).join(", ")],
    [{ trend: "" }, groups.get(trend) ?? trend],
    [{ q: "" }, q && `“${q}”`],
  ].filter(([, text]) => text);
  byId("filter").hidden = !chips.length;
  byId("chips").replaceChildren(...chips.map(([changes, text]) => Object.assign(viewLink("tag", changes, text), { ariaLabel: `Remove the filter ${text}` })));
  const noun = view.getAll("show").some((name) => name === "binary" || name === "unanswered") ? "response" : "page";
  const meaning = chips.length > 1 ? "Each must match every filter." : meanings.get(view.get("show")) ?? "";
  byId("found").textContent = `${counted(sum(found.map((domain) => domain.matching)), noun)} on ${counted(found.length, "domain")}. ${meaning}`;
}

function describeUnknown(name) {
  byId("unknown").hidden = !name;
  if (!name) return;
  const reason = summariesOf(name).join(" ") || "It was not crawled in these runs, or the link is for another report.";
  byId("unknown").replaceChildren(`This report has no domain named “${name}”. ${reason} `, viewLink("", { domain: "" }, "Close"));
}

function sort(found, asked) {
  const key = asked.replace(/^-/, "");
  const isAscending = (key === "name") !== asked.startsWith("-");
  for (const button of all("[data-sort]")) {
    button.parentElement.ariaSort = button.dataset.sort !== key ? null : isAscending ? "ascending" : "descending";
    button.onclick = () => go({ sort: asked === button.dataset.sort ? `-${key}` : button.dataset.sort });
  }
  const value = key === "name" ? (domain) => spelled(domain.name) : (domain) => domain[key];
  found.sort((a, b) => (value(a) === value(b) ? a.rank - b.rank : (value(a) > value(b)) === isAscending ? 1 : -1));
}

function render() {
  const view = currentView(), matches = matcherFor(view), trend = view.get("trend");
  const found = domains.filter((domain) => {
    domain.matching = 0;
    for (const entry of domain.entries) if (matches(entry)) domain.matching += entry.pages;
    return domain.matching && (!trend || trends.get(domain.name)?.some(({ group, direction }) => trend === group || trend === direction));
  });
  // A filter that has a column of its own needs no second one.
  const narrowing = [...view].filter(([key, value]) => value && key !== "trend" && FILTERS.includes(key));
  const [[key, value] = ["show", "garbled"]] = narrowing;
  const column = narrowing.length < 2 && key === "show" && columns.has(value) ? value : "matching";
  byId("domains").classList.toggle("narrowed", column === "matching");
  sort(found, view.get("sort") ?? column);
  describeFilter(view, found);

  const shown = found.slice(0, Math.max(PAGE_SIZE, Number(view.get("rows")) || 0));
  byId("shown").textContent = found.length ? `Showing ${number(shown.length)} of ${number(found.length)}.` : "No domain matches.";
  byId("more").hidden = shown.length === found.length;
  byId("more").onclick = () => {
    go({ rows: shown.length + 2 * PAGE_SIZE }, true);
    byId(`domain-${found[shown.length].rank}`).focus();
  };
  const open = view.get("domain") && domainNamed(view.get("domain"));
  describeUnknown(!open && view.get("domain"));
  const rows = shown.flatMap((domain) => rowsOf(domain, domain === open, matches));
  if (open && !shown.includes(open)) {
    const place = found.includes(open) ? `It is number ${number(found.indexOf(open) + 1)} in this order.` : "It does not match the filter.";
    rows.unshift(wideRow("pinned", `Pinned here while it is open. ${place}`), ...rowsOf(open, true, matches));
  }
  document.querySelector("#domains tbody").replaceChildren(...rows);
  if (byId("search").value !== (view.get("q") ?? "")) byId("search").value = view.get("q") ?? "";
  for (const link of all("[data-changes]")) link.href = changedView(changesOf(link));
  for (const link of all(":is(.cards, #findings, #matrix) a")) {
    link.ariaCurrent = Object.entries(changesOf(link)).every(([name, wanted]) => view.getAll(name).includes(wanted));
  }
}

// Moving between views

const currentView = () => new URLSearchParams(location.hash.slice(1));
const changesOf = (link) => Object.fromEntries(new URLSearchParams(link.dataset.changes));

// Filters add up, and choosing one again takes it away. Another list starts at its first rows,
// and a new filter closes the open domain, which could stand in front of its results.
function changedView(changes) {
  const view = currentView(), entries = Object.entries(changes);
  const isUndone = !("q" in changes) && entries.every(([key, value]) => FILTERS.includes(key) && view.getAll(key).includes(value));
  if (entries.some(([key]) => key !== "domain")) view.delete("rows");
  if (!isUndone && entries.some(([key, value]) => value && FILTERS.includes(key))) view.delete("domain");
  for (const [key, value] of entries) {
    const kept = key === "show" && value ? view.getAll(key).filter((name) => name !== value) : [];
    view.delete(key);
    for (const each of value && !isUndone ? [...kept, value] : kept) view.append(key, each);
  }
  return `#${view}`;
}

// The browser cannot keep the place by itself, because the rows are made anew for each view.
function keepPlace() {
  const focused = document.activeElement;
  const focus = focused.closest("tbody tr.domain")?.querySelector("button").id || focused.id;
  const link = all("[data-changes]").filter(isLasting).indexOf(focused);
  history.replaceState({ top: scrollY, focus, link }, "");
}

const isLasting = (link) => !link.closest("#list");

function go(changes, replace = false) {
  keepPlace();
  history[replace ? "replaceState" : "pushState"](null, "", changedView(changes));
  render();
}

// Bring into sight what the view is about, and put the keyboard there.
function reveal(isForDomain) {
  const toggle = isForDomain && document.querySelector(".domain [aria-expanded=true]");
  const target = toggle || [isForDomain && byId("unknown"), byId("filter"), byId("list-title")].find((node) => node && !node.hidden);
  const top = target.getBoundingClientRect().top;
  if (top < 0 || top > 0.6 * innerHeight) (toggle && !document.querySelector(".pinned") ? toggle.closest("tr") : byId("list")).scrollIntoView();
  target.focus({ preventScroll: true });
}

function arrive() {
  render();
  if (history.state) {
    const { top, focus, link } = history.state;
    (all("[data-changes]").filter(isLasting)[link] ?? byId(focus || "list-title"))?.focus({ preventScroll: true });
    scrollTo(0, top);
  } else if (location.hash.length > 1) {
    reveal(currentView().has("domain"));
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("[data-changes]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return keepPlace();
  event.preventDefault();
  const changes = changesOf(link);
  go(changes);
  reveal(Boolean(changes.domain));
});
let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(keepPlace, 100);
});
// One step back undoes a whole search, not one letter of it.
byId("search").addEventListener("input", (event) => go({ q: event.target.value }, currentView().has("q")));
history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
arrive();
