import type { ApplicationPlan } from "../../model/plan.ts";
import type { Block, Item, Section } from "../outline/section.ts";
import { diffTable } from "./diff.ts";
import { html, type Markup, prose } from "./markup.ts";
import { timeline } from "./timeline.ts";

/** The value of `data-for`. */
export type Tag = (applications: ApplicationPlan[]) => string;

const MOST_OPEN_ENTRIES = 6;
const LONGEST_OPEN_CODE = 4000;

function block(content: Block): Markup {
  switch (content.type) {
    case "text":
    case "fix":
      return html`<p>${prose(content.text)}</p>`;
    case "code": {
      if (content.language === "diff") return diffTable(content.code);
      const label = [content.label, content.note].map((line) => line && html`<p>${prose(line)}</p>`);
      return html`${label}<div class="copyable"><button type="button">Copy</button><pre>${content.code}</pre></div>`;
    }
    case "list": {
      if (content.steps) return timeline(content.steps);
      const items = content.lines.map((line) => html`<li>${prose(line)}</li>`);
      return content.ordered ? html`<ol>${items}</ol>` : html`<ul>${items}</ul>`;
    }
  }
}

/** A finding folds under its title. Anything else folds under its whole first line. */
function body({ severity, lead, text, blocks = [] }: Item, isOpen: boolean): Markup {
  const heading = html`${lead && html`<b>${prose(lead)}</b> `}${!severity && prose(text)}`;
  if (!severity && blocks.length === 0) return heading;
  const content = html`${severity && html`<p>${prose(text)}</p>`}${blocks.map(block)}`;
  return html`<details class="entry"${isOpen && html` open`}><summary>${heading}</summary>${content}</details>`;
}

function isShort({ blocks = [] }: Item): boolean {
  return blocks.every((each) => each.type !== "code" || each.code.length <= LONGEST_OPEN_CODE);
}

/** Each item, and inside one that speaks for several resources or Applications, each of those by itself. */
export function itemsOf({ id, items, folded }: Section, tag: Tag): Markup[] {
  const part = (each: Item): Markup =>
    html`<div class="part" data-for="${tag(each.applications)}">${body(each, false)}</div>\n`;
  return items.map((item, index) => {
    const isOpen = folded ? items.length <= MOST_OPEN_ENTRIES && isShort(item) : index < MOST_OPEN_ENTRIES;
    const parts = item.parts?.() ?? [];
    const each =
      parts.length > 0 &&
      html`<details class="parts"><summary>Each of the ${parts.length}</summary>${parts.map(part)}</details>`;
    const tone = item.severity ?? (id === "unchecked" && id);
    return html`<div class="item ${tone}" data-for="${tag(item.applications)}"><div class="whole">${body(item, isOpen)}</div>${each}</div>\n`;
  });
}
