import type { Plan } from "../../model/plan.ts";
import { COUNT_KINDS, countsOf } from "../outline/counts.ts";
import { hasEnvironment } from "../outline/names.ts";
import { columnsOf, LEGEND, rowForEach } from "../outline/table.ts";
import type { Tag } from "./items.ts";
import { html, type Markup, prose } from "./markup.ts";

/** One row for each Application. The filters and the totals work from these rows' data. */
export function applicationTable(plan: Plan, tag: Tag): Markup {
  const columns = columnsOf(plan);
  const body = rowForEach(plan).map(({ application, cells }) => {
    const counts = countsOf([application]);
    const data = html`data-for="${tag([application])}" data-name="${application.name}" data-environment="${
      hasEnvironment(application) && application.environment
    }" data-counts="${JSON.stringify(COUNT_KINDS.map((kind) => counts[kind]))}"`;
    const row = cells.map(
      ({ text, tone }, i) => html`<td class="${tone}" data-column="${columns[i]}">${prose(text)} </td>`,
    );
    return html`<tr class="item" ${data}>${row}</tr>\n`;
  });
  const head = columns.map((column) => html`<th>${column}</th>`);
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>
<p class="faint">Changes: ${prose(LEGEND)}</p>`;
}
