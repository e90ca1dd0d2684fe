import { compareText } from "../../model/json.ts";
import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { unique } from "../../util/group.ts";
import { ledgerLines } from "../outline/ledger.ts";
import type { ReportOptions } from "../outline/options.ts";
import { outline } from "../outline/outline.ts";
import type { Block, Item, Section } from "../outline/section.ts";
import { columns, rows } from "../outline/table.ts";
import { plain } from "../outline/text.ts";
import { headline, totals } from "../outline/verdict.ts";
import { script, style } from "./assets.ts";
import { sideBySide } from "./diff.ts";
import { html, Markup, prose } from "./markup.ts";
import { timeline } from "./timeline.ts";

/** The page loads nothing, and runs its own script alone. A test holds the hash to the script. */
const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-KR3Rhwzk/gbUc3l24j/zpytX5aSBG0E1qME1wshNGAo='; base-uri 'none'; form-action 'none'`;

type Tag = (applications: ApplicationPlan[]) => string;

export function page(plan: Plan, options: ReportOptions): string {
  const choices = (field: "environment" | "name"): Map<string, number> =>
    new Map(
      unique(plan.applications.map((application) => application[field]))
        .sort(compareText)
        .map((value, index) => [value, index]),
    );
  const environments = choices("environment");
  const names = choices("name");
  const tag: Tag = (applications) =>
    applications.map(({ environment, name }) => `${environments.get(environment)}:${names.get(name)}`).join(" ");
  const filters = html`<form autocomplete="off">${menu("Environment", environments)}${menu("Application", names)}</form>`;
  const title = `syncplan${options.waived ? ` (${options.waived})` : ""}: ${headline(plan)}`;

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
<h1 class="${plan.verdict}">${prose(title)}</h1>
<p class="totals">${prose(totals(plan))}</p>${ledgerLines(plan).map((line) => html`<p class="totals">${prose(line)}</p>`)}
${options.notices?.map((notice) => html`<p class="note">${prose(notice)}</p>`)}
${plan.applications.length > 0 && [filters, table(plan, tag)]}
${outline(plan, { ...options, focus: undefined }).map((each) => section(each, tag))}
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}

function menu(label: string, choices: Map<string, number>): Markup {
  const options = [...choices].map(([name, index]) => html`<option value="${index}">${name}</option>`);
  return html`<label>${label} <select name="${label.toLowerCase()}"><option value="">All</option>${options}</select></label>`;
}

function table(plan: Plan, tag: Tag): Markup {
  const body = rows(plan).map(({ application, cells }) => {
    const data = cells.map(({ text, alarming }) => html`<td class="${alarming && "alarming"}">${prose(text)}</td>`);
    return html`<tr data-for="${tag([application])}">${data}</tr>\n`;
  });
  const head = columns.map((column) => html`<th>${column}</th>`);
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function section({ id, title, shape, items }: Section, tag: Tag): Markup {
  const line = (item: Item): Markup => html`<li data-for="${tag(item.applications)}">${prose(item.text)}</li>\n`;
  const entry = ({ severity, lead, text, blocks = [], applications }: Item): Markup =>
    html`<article class="${severity}" data-for="${tag(applications)}">
<p>${lead && html`<b>${prose(lead)}</b> `}${prose(text)}</p>${blocks.map(block)}</article>\n`;
  const body = shape === "lines" ? html`<ul>${items.map(line)}</ul>` : items.map(entry);
  return html`<section id="${id}"><h2>${title}</h2>${body}</section>\n`;
}

function block(content: Block): Markup {
  switch (content.type) {
    case "text":
      return html`<p>${prose(content.text)}</p>`;
    case "code":
      return content.language === "diff" ? sideBySide(content.code) : html`<pre>${content.code}</pre>`;
    case "list": {
      if (content.steps) return timeline(content.steps);
      const items = content.lines.map((line) => html`<li>${prose(line)}</li>`);
      return content.ordered ? html`<ol>${items}</ol>` : html`<ul>${items}</ul>`;
    }
  }
}
