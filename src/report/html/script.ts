/**
 * Filters, search and copy buttons. Without it the page still reads whole.
 *
 * `data-for` lists the Applications that an element is about, by number. An item that speaks for several is shown whole
 * only while all of them are wanted. Otherwise it is split, and each of its parts speaks for itself.
 */
export const script = String.raw`
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector("form");
const fields = all("[name]", form);
const rows = all("#applications tbody tr");
const counts = document.querySelector("#counts");
const notice = document.querySelector("#unknown");
const wasOpen = new Map(all("details").map((fold) => [fold, fold.open]));
const texts = new Map();
const MOST_OPENED = 3;
const MOST_HIGHLIGHTED = 50;

function hasText(element, query) {
  if (!query) return true;
  if (!texts.has(element)) texts.set(element, element.textContent.toLowerCase());
  return wordsOf(query).every((word) => texts.get(element).includes(word));
}

// People write Deployment/web, and the page has "Deployment web".
function wordsOf(query) {
  return query.split(/[\s/]+/).filter(Boolean);
}

function highlight(shown, query) {
  const name = wordsOf(query).at(-1);
  const ranges = [];
  for (const element of name ? shown.slice(0, MOST_HIGHLIGHTED) : []) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      const start = node.data.toLowerCase().indexOf(name);
      if (start < 0) continue;
      ranges.push(new StaticRange({ startContainer: node, startOffset: start, endContainer: node, endOffset: start + name.length }));
      node.parentElement.closest(".step details")?.setAttribute("open", "");
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
}

function showCounts(chosen) {
  const parts = JSON.parse(counts.dataset.words).flatMap((words, index) => {
    const sum = chosen.reduce((total, row) => total + JSON.parse(row.dataset.counts)[index], 0);
    return sum ? sum + " " + words : [];
  });
  const of = chosen.length < rows.length ? chosen.length + " of " : "";
  counts.textContent = [of + rows.length + (rows.length === 1 ? " Application" : " Applications"), ...parts].join(" · ");
}

function filterSection(section, wanted, query, isFiltered) {
  const about = (element) => element.dataset.for.split(" ").filter(Boolean);
  const show = (element) => {
    const ids = about(element);
    element.hidden = !((ids.length === 0 || ids.some((id) => wanted.has(id))) && hasText(element, query));
    return !element.hidden;
  };
  const items = all(".item", section);
  const shown = items.flatMap((item) => {
    const parts = all(".part", item);
    const isSplit = parts.length > 0 && (query !== "" || about(item).some((id) => !wanted.has(id)));
    const found = parts.filter(show);
    item.classList.toggle("split", isSplit);
    if (!isSplit) return show(item) ? item : [];
    item.querySelector(".parts").open = true;
    item.hidden = found.length === 0;
    return found;
  });
  if (isFiltered) for (const each of shown.slice(0, MOST_OPENED)) each.querySelector(".entry")?.setAttribute("open", "");
  if (query) section.firstElementChild.open = true;
  const count = items.filter((item) => !item.hidden).length;
  const link = document.querySelector('nav a[href="#' + section.id + '"]');
  section.hidden = link.hidden = count === 0;
  for (const holder of [section, link]) holder.querySelector(".count").textContent = count;
  return shown;
}

function applyFilters() {
  const { environment = "", application = "", search = "" } = Object.fromEntries(new FormData(form));
  const query = search.trim().toLowerCase();
  const chosen = rows.filter(
    ({ dataset }) => (!environment || dataset.environment === environment) && (!application || dataset.name === application),
  );
  const wanted = new Set(chosen.map((row) => row.dataset.for));
  const isFiltered = Boolean(environment || application || query);
  for (const [fold, open] of wasOpen) fold.open = open;
  const shown = all("section").flatMap((section) => filterSection(section, wanted, query, isFiltered));
  document.querySelector("#nothing").hidden = !isFiltered || (shown.length > 0 && (chosen.length > 0 || rows.length === 0));
  showCounts(chosen);
  highlight(shown, query);
}

function reveal(id) {
  const section = all("section").find((each) => each.id === id);
  if (!section) return;
  section.firstElementChild.open = true;
  section.scrollIntoView();
  section.querySelector("summary").focus({ preventScroll: true });
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const unknown = ["environment", "application"].filter(
    (name) => given.get(name) && !all("[name=" + name + "] option").some(({ value }) => value === given.get(name)),
  );
  for (const field of fields) field.value = unknown.includes(field.name) ? "" : (given.get(field.name) ?? "");
  notice.hidden = unknown.length === 0;
  notice.textContent = unknown.map((name) => "This change has no " + name + " " + given.get(name) + ", so all are shown.").join(" ");
  applyFilters();
  reveal(given.get("section") ?? location.hash.slice(1));
}

function writeAddress(section = "") {
  const set = [...new FormData(form), ["section", section]].filter(([, value]) => value);
  history[section ? "pushState" : "replaceState"](null, "", "#" + new URLSearchParams(set));
}

async function copy(button) {
  const code = button.nextElementSibling;
  // The clipboard's own interface needs HTTPS.
  const bySelection = () => (getSelection().selectAllChildren(code), document.execCommand("copy"));
  const isCopied = await (navigator.clipboard?.writeText(code.textContent).then(() => true, bySelection) ?? bySelection());
  button.textContent = isCopied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  notice.hidden = true;
  applyFilters();
  writeAddress();
  scrollTo(0, 0);
});
document.addEventListener("click", (event) => {
  if (event.target.matches(".copyable button")) copy(event.target);
  const link = event.target.closest("nav a");
  if (!link) return;
  event.preventDefault();
  writeAddress(link.hash.slice(1));
  reveal(link.hash.slice(1));
});
addEventListener("hashchange", readAddress);
readAddress();
`;
