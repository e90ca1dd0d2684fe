import { html, type Markup } from "./markup.ts";

function lines(texts: string[], kind?: "removed" | "added" | "hunk"): Markup[] {
  return texts.map((text) => (kind ? html`<div class="${kind}">${text}</div>` : html`<div>${text}</div>`));
}

/** A run of context, or a run of removed lines with the added ones that follow it. */
function row(run: string[], isOneSided: boolean): Markup {
  const signed = (sign: string): string[] => run.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
  const [removed, added, context] = [lines(signed("-"), "removed"), lines(signed("+"), "added"), lines(signed(" "))];
  if (context.length > 0) return html`<tr><td>${context}</td><td class="again">${context}</td></tr>`;
  if (removed.length + added.length === 0) return html`<tr><td colspan="2">${lines(run, "hunk")}</td></tr>`;
  if (isOneSided) return html`<tr><td colspan="2">${removed}${added}</td></tr>`;
  return html`<tr><td>${removed}</td><td>${added}</td></tr>`;
}

/** Two columns, which a narrow screen stacks into a unified diff. A whole new or removed manifest needs only one. */
export function diffTable(patch: string): Markup {
  const runs: string[][] = [];
  const kindOf = (line = ""): string => line.charAt(0).replace("+", "-");
  for (const line of patch.trimEnd().split("\n")) {
    const last = runs.at(-1);
    if (last && kindOf(last[0]) === kindOf(line)) last.push(line);
    else runs.push([line]);
  }
  const isOneSided = /^@@ (-0,0 |\S+ \+0,0 )/.test(patch);
  const head = !isOneSided && html`<thead><tr><th>Before</th><th>After</th></tr></thead>`;
  const body = runs.map((run) => row(run, isOneSided));
  return html`<div class="patch"><table class="diff">${head}<tbody>${body}</tbody></table></div>`;
}
