import { clip } from "../../report/outline/text.ts";
import type { SlashCommand } from "./events.ts";

/** The first command that the comment's author gave, not one that they quoted or showed as code. */
export function parseCommand(body: string): SlashCommand | undefined {
  for (const line of ownLines(body.slice(0, 65_536))) {
    const [slash, verb = "plan", ...words] = line.trim().split(/\s+/);
    if (slash !== "/syncplan") continue;
    const rest = clip(words.join(" "), 500);
    if (verb === "plan") return { name: "plan", ...(rest && { focus: rest.replaceAll("`", "") }) };
    if (verb === "accept") return { name: "accept", reason: rest };
    if (verb === "revert") return { name: "revert", ...(rest && { environment: rest.replaceAll("`", "") }) };
    if (verb === "explain") return { name: "explain", rule: rest.replaceAll("`", "") };
    return { name: "help" };
  }
  return undefined;
}

function* ownLines(body: string): Generator<string> {
  let closes: RegExp | undefined;
  for (const line of body.split(/\r\n?|\n/)) {
    if (closes) {
      if (closes.test(line)) closes = undefined;
      continue;
    }
    closes = closerOf(line);
    if (!closes && !/^( {4}|\s*\t)/.test(line)) yield line;
  }
}

/** What ends the quotation or the code that this line starts. */
function closerOf(line: string): RegExp | undefined {
  const fence = /^\s*(`{3,}(?!.*`)|~{3,}|>>>(?=\s*$))/.exec(line)?.[1];
  if (fence) return new RegExp(`^\\s*${fence}+\\s*$`);
  if (/^\s*>/.test(line)) return /^\s*$/;
  const tag = /<(!--|blockquote|pre|code)/i.exec(line)?.[1];
  const end = tag && new RegExp(tag === "!--" ? "-->" : `</${tag}>`, "i");
  return end && !end.test(line) ? end : undefined;
}
