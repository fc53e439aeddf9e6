"use strict";
// Everything from a site enters the page as a text node, never as markup.
// The whole view is in the URL's fragment, so it can be linked to, and Back works.
const PAGE_SIZE = 50;
const COUNTED = ["responses", "garbled", "mislabelled", "repaired", "lost"];
const FILTERS = ["show", "declared", "encoding", "trend", "q"];

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const pagesIn = (count) => `${number(count)} ${count === 1 ? "page" : "pages"}`;

const data = JSON.parse(byId("data").textContent);
const meanings = new Map(Object.entries(data.meanings));
const details = new Map(data.details);
const trends = new Map(data.trends.map(([name, direction, summary]) => [name, { direction, summary }]));
for (const pattern of data.patterns) {
  const { header, meta, encoding, declared, names, advice } = pattern;
  pattern.words = [header, meta, encoding, declared, ...names.slice(1), advice].join(" ").toLowerCase();
}
const domains = data.domains.map((row, rank) => {
  const domain = { name: row[0], rank, entries: [], matching: 0, responses: 0, garbled: 0, guessed: 0, mislabelled: 0, repaired: 0, lost: 0 };
  for (let i = 1; i < row.length; i += 3) {
    const entry = { host: row[i] + row[0], pattern: data.patterns[row[i + 1]], pages: row[i + 2] };
    domain.entries.push(entry);
    for (const name of entry.pattern.names) if (name in domain) domain[name] += entry.pages;
  }
  domain.share = domain.garbled / domain.responses;
  return domain;
});

const currentView = () => new URLSearchParams(location.hash.slice(1));

function changedView(changes) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) value ? view.set(key, value) : view.delete(key);
  return `#${view}`;
}

function go(changes, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", changedView(changes));
  render();
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const link = (className, href, text) => Object.assign(element("a", className, text), { href });

function chart({ garbled, guessed = 0, responses }) {
  const parts = Object.entries({ garbled, guessed, right: responses - garbled - guessed });
  const bar = element("div", "chart", ...parts.map(([tone, count]) => {
    const part = element("i", tone);
    part.style.flexGrow = count;
    return part;
  }));
  bar.title = `${number(garbled)} of ${pagesIn(responses)} garbled`;
  bar.setAttribute("role", "img");
  return bar;
}

function tag(finding) {
  const node = link("tag", `#${new URLSearchParams({ show: finding })}`, finding);
  node.title = meanings.get(finding) ?? "";
  return node;
}

function example({ url, shortened, scrapy, resolved }) {
  const address = !shortened && /^https?:\/\//.test(url) ? link("address", url, url)
    : element("span", "address", url, shortened ? element("span", "tag", "shortened") : "");
  if (shortened) address.title = "Private parts of this address are not stored. CHARSET_LOG keeps whole addresses.";
  if (scrapy === resolved) return element("div", "", address);
  const sample = (tone, title, text) => element("div", tone, element("small", "", title), element("bdi", "", text));
  return element("div", "", address, element("div", "samples",
    sample("garbled", "Stock Scrapy reads", scrapy), sample("right", "scrapy-charset reads", resolved)));
}

function entryBlock({ host, pattern, pages }, examples = []) {
  const label = (raw) => (raw === null ? "none" : element("code", "", raw));
  const advice = pattern.advice.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
  return element("div", `pattern ${pattern.status === "lost" ? "lost" : pattern.stock}`,
    element("p", "muted", `${host} · ${pagesIn(pages)} in ${pattern.encoding} · header `,
      label(pattern.header), " · meta ", label(pattern.meta), ` · ${pattern.status}`),
    element("p", "", ...advice),
    ...pattern.findings.map((finding) => element("p", "muted", tag(finding), meanings.get(finding) ?? "")),
    ...examples.map(example));
}

function historyTable(history) {
  const cells = (kind, texts) => texts.map((text) => element(kind, "n", text));
  const head = element("tr", "", element("th", "", "Run"), ...cells("th", ["Pages", "Garbled", "Wrongly declared", "Lost"]), element("th", ""));
  const rows = history.map(([run, ...counts]) => element("tr", "", element("td", "", run),
    ...cells("td", counts.map(number)), element("td", "", chart({ responses: counts[0], garbled: counts[1] }))));
  return element("table", "history", element("thead", "", head), element("tbody", "", ...rows));
}

function noteFor(domain) {
  const { name, responses, garbled, mislabelled, lost } = domain;
  const flawed = domain.entries.filter((entry) => entry.pattern.findings.length).slice(0, 5);
  return [
    `${name}: of ${pagesIn(responses)}, ${number(garbled)} garbled by stock Scrapy, ${number(mislabelled)} wrongly declared, ${number(lost)} lost.`,
    trends.get(name)?.summary,
    ...flawed.map(({ host, pages, pattern }) => `- ${host}, ${pagesIn(pages)}: ${pattern.advice}`),
  ].filter(Boolean).join("\n");
}

function detail(domain, matches) {
  const { examples, history } = details.get(domain.rank) ?? { examples: [], history: [] };
  const trend = trends.get(domain.name);
  const entries = [...domain.entries.entries()].filter(([, entry]) => matches(entry) || !domain.matching);
  const cell = element("td", "", trend ? element("p", "", trend.summary) : "",
    history.length ? historyTable(history) : "",
    ...entries.slice(0, PAGE_SIZE).map(([index, entry]) => entryBlock(entry, examples[index])));
  if (entries.length > PAGE_SIZE || examples.length < domain.entries.length) {
    cell.append(element("p", "muted", "For more, make a report with ", element("code", "", `--domain ${domain.name}`)));
  }
  const note = Object.assign(element("textarea", "", noteFor(domain)), { readOnly: true, rows: 4, ariaLabel: "A note to copy" });
  note.addEventListener("focus", () => note.select());
  cell.append(element("details", "", element("summary", "", "A note for a colleague"), note));
  cell.colSpan = 9;
  return element("tr", "detail", cell);
}

function rowsOf(domain, isOpen, matches) {
  const findings = new Set(domain.entries.flatMap((entry) => entry.pattern.findings));
  const toggle = element("button", "", domain.name);
  toggle.setAttribute("aria-expanded", isOpen);
  const direction = trends.get(domain.name)?.direction;
  const counts = [...COUNTED, "matching"].map((key) => {
    const cell = element("td", `n ${key}`, number(domain[key]));
    cell.dataset.title = document.querySelector(`[data-sort=${key}]`).textContent;
    return cell;
  });
  const row = element("tr", "domain", element("td", "", toggle, direction ? element("span", `tag ${direction}`, direction) : ""),
    element("td", "", chart(domain)), ...counts, element("td", "", ...[...findings].map(tag)));
  row.addEventListener("click", (event) => {
    if (event.target.closest("a")) return;
    const index = [...document.querySelectorAll(".domain")].indexOf(row);
    go({ domain: isOpen ? "" : domain.name });
    const again = document.querySelectorAll(".domain button")[index];
    again?.focus();
  });
  return isOpen ? [row, detail(domain, matches)] : [row];
}

function matcherFor(view) {
  const [show, declared, encoding] = FILTERS.map((key) => view.get(key));
  const words = (view.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean)
    .map((word) => word.replace(/^https?:\/\/([^/:]*).*/, "$1"));
  for (const pattern of data.patterns) {
    pattern.fits = (!show || pattern.names.includes(show))
      && (!declared || pattern.declared === declared) && (!encoding || pattern.encoding === encoding);
    pattern.missing = words.filter((word) => !pattern.words.includes(word));
  }
  return ({ host, pattern }) => pattern.fits && pattern.missing.every((word) => host.includes(word));
}

function describeFilter(view, found) {
  const [show, declared, encoding, trend, q] = FILTERS.map((key) => view.get(key));
  const parts = [show, declared && `declared ${declared}`, encoding && `in ${encoding}`, trend, q && `“${q}”`].filter(Boolean);
  const pages = found.reduce((sum, domain) => sum + domain.matching, 0);
  byId("filter").hidden = !parts.length;
  byId("filter").firstChild.replaceChildren(element("b", "", parts.join(", ")),
    `: ${pagesIn(pages)} on ${number(found.length)} ${found.length === 1 ? "domain" : "domains"}. ${meanings.get(show) ?? ""}`);
  for (const chosen of document.querySelectorAll(".cards a, #findings a, #matrix a")) {
    const wanted = [...new URLSearchParams(chosen.hash.slice(1))];
    chosen.ariaCurrent = wanted.length > 0 && wanted.every(([key, value]) => view.get(key) === value);
  }
}

function sort(found, view, isNarrowed) {
  const asked = view.get("sort") ?? (isNarrowed ? "matching" : "garbled");
  const key = asked.replace(/^-/, "");
  const isAscending = (key === "name") !== asked.startsWith("-");
  for (const button of document.querySelectorAll("[data-sort]")) {
    button.parentElement.ariaSort = button.dataset.sort !== key ? null : isAscending ? "ascending" : "descending";
    button.onclick = () => go({ sort: asked === button.dataset.sort ? `-${key}` : button.dataset.sort, rows: "" });
  }
  found.sort((a, b) => (a[key] === b[key] ? a.rank - b.rank : (a[key] > b[key]) === isAscending ? 1 : -1));
}

function render() {
  const view = currentView(), matches = matcherFor(view), trend = view.get("trend");
  const found = domains.filter((domain) => {
    domain.matching = 0;
    for (const entry of domain.entries) if (matches(entry)) domain.matching += entry.pages;
    return domain.matching && (!trend || trends.get(domain.name)?.direction === trend);
  });
  // A filter that has a column of its own needs no second one.
  const isNarrowed = FILTERS.some((key) => key !== "trend" && view.get(key));
  const column = COUNTED.includes(view.get("show")) && !view.get("q");
  byId("domains").classList.toggle("narrowed", isNarrowed && !column);
  if (column && !view.has("sort")) view.set("sort", view.get("show"));
  sort(found, view, isNarrowed);
  describeFilter(view, found);

  const shown = found.slice(0, Math.max(PAGE_SIZE, Number(view.get("rows")) || 0));
  byId("shown").textContent = found.length ? `Showing ${number(shown.length)} of ${number(found.length)}.` : "No domain matches.";
  byId("more").hidden = shown.length === found.length;
  byId("more").onclick = () => go({ rows: shown.length + 2 * PAGE_SIZE }, true);
  const open = domains.find((domain) => domain.name === view.get("domain"));
  if (open && !shown.includes(open)) shown.unshift(open);
  document.querySelector("#domains tbody").replaceChildren(...shown.flatMap((domain) => rowsOf(domain, domain === open, matches)));
  if (byId("search").value !== (view.get("q") ?? "")) byId("search").value = view.get("q") ?? "";
}

function renderAndScroll() {
  render();
  const target = document.querySelector(".domain:has(+ .detail)") ?? (location.hash && byId("list"));
  const top = target && target.getBoundingClientRect().top;
  if (target && (top < 0 || top > 0.6 * innerHeight)) target.scrollIntoView();
}

// One step back undoes a whole search, not one letter of it.
byId("search").addEventListener("input", (event) => go({ q: event.target.value, rows: "", domain: "" }, currentView().has("q")));
addEventListener("hashchange", renderAndScroll);
renderAndScroll();
