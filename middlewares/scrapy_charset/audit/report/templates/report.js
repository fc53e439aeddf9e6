"use strict";
// Everything from a site enters the page as a text node, never as markup.
const PAGE_SIZE = 50;
const data = JSON.parse(document.getElementById("data").textContent);
const notes = data.notes.map(([findings, advice]) => ({
  findings: findings.split(" ").filter(Boolean),
  advice,
  words: `${findings} ${advice}`.toLowerCase(),
}));
const domains = data.rows.map(([name, pages, garbled, guessed, repaired, lost, patterns], rank) => ({
  name, pages, garbled, guessed, repaired, lost, patterns, rank, share: garbled / pages,
}));
const view = { query: "", limit: PAGE_SIZE, open: new Set(domains.slice(0, 1)) };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const number = (value) => value.toLocaleString("en");

function chart(domain) {
  const { garbled, guessed, pages } = domain;
  const parts = Object.entries({ garbled, guessed, right: pages - garbled - guessed });
  const bar = element("div", "chart", ...parts.map(([tone, count]) => {
    const part = element("i", tone);
    part.style.flexGrow = count;
    return part;
  }));
  bar.title = parts.map(([tone, count]) => `${number(count)} ${tone}`).join(", ");
  bar.setAttribute("role", "img");
  return bar;
}

function advice(text) {
  return element("p", "", ...text.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part)));
}

function example({ url, scrapy, resolved }) {
  const link = element("a", "", url);
  if (/^https?:\/\//.test(url)) link.href = url;
  if (scrapy === resolved) return element("div", "", link);
  const sample = (tone, title, text) => element("div", tone, element("small", "", title), element("bdi", "", text));
  return element("div", "", link, element("div", "samples",
    sample("garbled", "Stock Scrapy reads", scrapy), sample("right", "scrapy-charset reads", resolved)));
}

function pattern(entry) {
  const label = (raw) => (raw === null ? "none" : element("code", "", raw));
  return element("div", `pattern ${entry.stock}`,
    element("p", "muted", `${entry.host} · ${number(entry.responses)} ${entry.responses === 1 ? "page" : "pages"} in ${entry.encoding} · header `,
      label(entry.header), " · meta ", label(entry.meta), ` · ${entry.status}`),
    advice(entry.advice), ...entry.examples.map(example));
}

function detail(domain) {
  const entries = data.details[domain.rank] ?? [];
  const cell = element("td", "", ...entries.map(pattern));
  if (entries.length < domain.patterns.length) {
    const rest = new Set(domain.patterns.slice(entries.length).map((index) => notes[index].advice));
    cell.append(...[...rest].slice(0, PAGE_SIZE).map((text) => element("div", "pattern", advice(text))),
      element("p", "muted", "Their samples are in the report with --domain ", domain.name));
  }
  cell.colSpan = 7;
  return element("tr", "detail", cell);
}

function rowsOf(domain) {
  const findings = new Set(domain.patterns.flatMap((index) => notes[index].findings));
  const toggle = element("button", "", domain.name);
  const row = element("tr", "domain", element("td", "", toggle), element("td", "", chart(domain)),
    ...["pages", "garbled", "repaired", "lost"].map((key) => element("td", "n", number(domain[key]))),
    element("td", "", ...[...findings].map((finding) => element("span", "tag", finding))));
  toggle.setAttribute("aria-expanded", view.open.has(domain));
  row.addEventListener("click", () => {
    if (view.open.delete(domain)) row.nextSibling.remove();
    else { view.open.add(domain); row.after(detail(domain)); }
    toggle.setAttribute("aria-expanded", view.open.has(domain));
  });
  return view.open.has(domain) ? [row, detail(domain)] : [row];
}

function render() {
  const noted = notes.map((note) => note.words.includes(view.query));
  const found = domains.filter((d) => d.name.includes(view.query) || d.patterns.some((index) => noted[index]));
  const shown = found.slice(0, view.limit);
  document.querySelector("#domains tbody").replaceChildren(...shown.flatMap(rowsOf));
  document.getElementById("shown").textContent = `Showing ${number(shown.length)} of ${number(found.length)}.`;
  document.getElementById("more").hidden = shown.length === found.length;
}

document.getElementById("search").addEventListener("input", (event) => {
  Object.assign(view, { query: event.target.value.trim().toLowerCase(), limit: PAGE_SIZE });
  render();
});
document.getElementById("more").addEventListener("click", () => { view.limit *= 2; render(); });
for (const button of document.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => {
    const key = button.dataset.sort, heading = button.parentElement, was = heading.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : key === "name";
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    domains.sort((a, b) => (a[key] === b[key] ? a.rank - b.rank : (a[key] > b[key]) === ascending ? 1 : -1));
    render();
  });
}
render();
