import { html, type Markup } from "./markup.ts";

/** Unified hunks as two columns. A run of removed lines faces the run of added lines that follows it. */
export function sideBySide(patch: string): Markup {
  const rows: Markup[] = [];
  let removed: string[] = [];
  let added: string[] = [];
  const flush = (): void => {
    for (let i = 0; i < Math.max(removed.length, added.length); i++) {
      rows.push(html`<tr>${cell(removed[i], "removed")}${cell(added[i], "added")}</tr>`);
    }
    [removed, added] = [[], []];
  };

  for (const line of patch.trimEnd().split("\n")) {
    const text = line.slice(1);
    if (line.startsWith("-")) removed.push(text);
    else if (line.startsWith("+")) added.push(text);
    else {
      flush();
      const context = html`<tr><td>${text}</td><td>${text}</td></tr>`;
      rows.push(line.startsWith(" ") ? context : html`<tr><td class="hunk" colspan="2">${line}</td></tr>`);
    }
  }
  flush();
  return html`<table class="diff"><thead><tr><th>Before</th><th>After</th></tr></thead><tbody>${rows}</tbody></table>`;
}

function cell(text: string | undefined, change: "removed" | "added"): Markup {
  return text === undefined ? html`<td class="absent"></td>` : html`<td class="${change}">${text}</td>`;
}
