import type { Step } from "../../model/plan.ts";
import { stepResource, stepStates } from "../outline/order.ts";
import { html, type Markup, prose } from "./markup.ts";

export function timeline(steps: Step[]): Markup {
  return html`<ol class="timeline">${steps.map(step)}</ol>`;
}

function step({ phase, wave, resources, state }: Step): Markup {
  const items = resources.map((each) => html`<li class="${each.blocks && "blocks"}">${prose(stepResource(each))}</li>`);
  return html`<li class="step ${state}"><b>${phase}</b> wave ${wave} <em>${stepStates[state]}</em><ul>${items}</ul></li>`;
}
