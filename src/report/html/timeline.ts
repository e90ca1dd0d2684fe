import type { Step } from "../../model/plan.ts";
import { blockersFirst, stepResource, stepState } from "../outline/order.ts";
import { html, type Markup, prose } from "./markup.ts";

export function timeline(steps: Step[]): Markup {
  return html`<ol class="timeline">${steps.map(step)}</ol>`;
}

const MOST_SHOWN = 8;

/** A long step folds its tail, and starts with what stops it. */
function step(one: Step): Markup {
  const { phase, wave, resources, state, mayStop } = one;
  const isLong = resources.length > MOST_SHOWN + 1;
  const items = (isLong ? blockersFirst(resources) : resources).map(
    (each) => html`<li class="${each.blocks && "blocks"}">${prose(stepResource(each))}</li>`,
  );
  const tail = isLong ? items.splice(MOST_SHOWN) : [];
  const more = isLong && html`<details><summary>${tail.length} more</summary><ul>${tail}</ul></details>`;
  return html`<li class="step ${mayStop ? "may-stop" : state}"><b>${phase}</b> wave ${wave} <em>${stepState(one)}</em><ul>${items}</ul>${more}</li>`;
}
