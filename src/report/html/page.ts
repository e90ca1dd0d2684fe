import { hash } from "node:crypto";
import { compareText } from "../../model/json.ts";
import type { Plan } from "../../model/plan.ts";
import { unique } from "../../util/group.ts";
import { COUNT_WORDS, countsOf } from "../outline/counts.ts";
import { ledgerLines } from "../outline/ledger.ts";
import { hasEnvironment } from "../outline/names.ts";
import type { ReportOptions } from "../outline/options.ts";
import { gravest, outline } from "../outline/outline.ts";
import type { Section, SectionId } from "../outline/section.ts";
import { plain } from "../outline/text.ts";
import { changeLine, countsLine, headline } from "../outline/verdict.ts";
import { itemsOf, type Tag } from "./items.ts";
import { html, Markup, prose } from "./markup.ts";
import { script } from "./script.ts";
import { style } from "./style.ts";
import { applicationTable } from "./table.ts";

/** The page loads nothing, and runs its own script alone. */
const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash("sha256", script, "base64")}'; base-uri 'none'; form-action 'none'`;

/** The detail that starts unfolded, unless there is much of it. */
const OPEN_DETAIL: SectionId[] = ["upgrades", "diff", "order", "live"];
const MOST_OPEN_ITEMS = 30;

interface Chapter {
  id: string;
  title: string;
  count: number;
  isOpen: boolean;
  body: Markup;
}

function chaptersOf(plan: Plan, options: ReportOptions): Chapter[] {
  const numbers = new Map(plan.applications.map((application, index) => [application, index]));
  const tag: Tag = (applications) => applications.map((application) => numbers.get(application)).join(" ");
  const chapter = (section: Section): Chapter => ({
    id: section.id,
    title: section.title,
    count: section.items.length,
    isOpen: !section.folded || (OPEN_DETAIL.includes(section.id) && section.items.length <= MOST_OPEN_ITEMS),
    body: html`<div class="${section.shape}">${itemsOf(section, tag)}</div>`,
  });
  const sections = outline(plan, { ...options, focus: undefined, isWhole: true });
  const first = gravest(sections);
  const count = plan.applications.length;
  return [
    ...(first ? [chapter(first)] : []),
    { id: "applications", title: "Applications", count, isOpen: true, body: applicationTable(plan, tag) },
    ...sections.filter((section) => section !== first).map(chapter),
  ].filter((each) => each.count > 0);
}

function menu(label: string, choices: string[]): Markup | false {
  const options = unique(choices)
    .sort(compareText)
    .map((choice) => html`<option value="${choice}">${choice}</option>`);
  return (
    options.length > 0 &&
    html`<label><span>${label}</span><select name="${label.toLowerCase()}"><option value="">All</option>${options}</select></label>`
  );
}

/** It stays in view as the page scrolls. */
function bar({ applications }: Plan, chapters: Chapter[]): Markup {
  const environments = applications.filter(hasEnvironment).map(({ environment }) => environment);
  const names = applications.map(({ name }) => name);
  const links = chapters.map(
    ({ id, title, count }) =>
      html`<a href="#${id}">${title.replace(/ \(.*/, "")} <span class="count">${count}</span></a>`,
  );
  return html`<div class="bar"><form autocomplete="off">${menu("Environment", environments)}${menu("Application", names)}
<input type="search" name="search" aria-label="Search" placeholder="Search for a resource, an image or a field"></form>
<nav aria-label="Contents">${links}</nav></div>`;
}

function section({ id, title, count, isOpen, body }: Chapter): Markup {
  return html`<section id="${id}"><details${isOpen && html` open`}><summary><h2>${title} <span class="count">${count}</span></h2></summary>
${body}</details></section>\n`;
}

export function page(plan: Plan, options: ReportOptions): string {
  const title = `syncplan${options.waived ? ` (${options.waived})` : ""}: ${headline(plan)}`;
  const chapters = chaptersOf(plan, options);
  const counts = countsLine(plan.applications.length, countsOf(plan.applications));
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>${plain(title)}</title>
<style>${new Markup(style)}</style>
</head>
<body>
<header><h1 class="${plan.verdict}">${prose(title)}</h1>
<p class="faint"><span id="counts" data-words="${JSON.stringify(Object.values(COUNT_WORDS))}">${counts}</span> · ${prose(changeLine(plan))}</p>
${ledgerLines(plan).map((line) => html`<p class="faint">${prose(line)}</p>`)}
${options.notices?.map((notice) => html`<p class="note">${prose(notice)}</p>`)}</header>
${bar(plan, chapters)}
<p id="unknown" role="status" class="warning" hidden></p>
<p id="nothing" role="status" hidden>Nothing in this change matches these filters.</p>
${chapters.map(section)}
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}
