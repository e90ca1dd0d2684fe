import { clip } from "../../report/outline/text.ts";
import type { SlashCommand } from "./events.ts";
import { explanation, help, sentence } from "./replies.ts";

/** What a command can do in its pull request. Its author has write access. */
export interface CommandActions {
  reply: (markdown: string) => Promise<void>;
  review: () => Promise<void>;
  accept: () => Promise<void>;
  revert: (environment: string | undefined) => Promise<void>;
}

type Name = SlashCommand["name"];
type Named = { [N in Name]: Extract<SlashCommand, { name: N }> };

interface Definition<N extends Name> {
  help: string[];
  /** `words` is the rest of the line. */
  parse: (words: string) => Named[N];
  run: (command: Named[N], actions: CommandActions) => Promise<void>;
}

const plain = (words: string): string => words.replaceAll("`", "");

/** The compiler demands an entry for each command that `events.ts` can store. */
const COMMANDS: { [N in Name]: Definition<N> } = {
  plan: {
    help: [
      "`/syncplan` plans again. On a fork, it lets this commit be planned.",
      "`/syncplan plan APP-OR-ENVIRONMENT` shows the detail of one. The check still covers them all.",
    ],
    parse: (words) => ({ name: "plan", ...(words && { focus: plain(words) }) }),
    run: (_command, { review }) => review(),
  },
  explain: {
    help: ["`/syncplan explain RULE` says what a rule looks for, and why."],
    parse: (words) => ({ name: "explain", rule: plain(words) }),
    run: ({ rule }, { reply }) => reply(explanation(rule)),
  },
  accept: {
    help: ["`/syncplan accept REASON` lets the review's errors, and what it could not check, through."],
    parse: (reason) => ({ name: "accept", reason }),
    run: ({ reason }, { accept, reply }) =>
      reason ? accept() : reply(sentence("Nothing was changed. Say why: `/syncplan accept REASON`.")),
  },
  revert: {
    help: [
      "`/syncplan revert` opens the revert of a merged pull request. `/syncplan revert ENVIRONMENT` does so for one alone.",
    ],
    parse: (words) => ({ name: "revert", ...(words && { environment: plain(words) }) }),
    run: ({ environment }, { revert }) => revert(environment),
  },
  help: {
    help: ["`/syncplan help` shows this list."],
    parse: () => ({ name: "help" }),
    run: (_command, { reply }) => reply(help(Object.values(COMMANDS).flatMap((each) => each.help))),
  },
};

const isName = (verb: string): verb is Name => Object.hasOwn(COMMANDS, verb);

/** The first command that the comment's author gave, not one that they quoted or showed as code. */
export function parseCommand(body: string): SlashCommand | undefined {
  for (const line of ownLines(body.slice(0, 65_536))) {
    const [slash, verb = "plan", ...words] = line.trim().split(/\s+/);
    if (slash === "/syncplan") return COMMANDS[isName(verb) ? verb : "help"].parse(clip(words.join(" "), 500));
  }
  return undefined;
}

export function runCommand<N extends Name>(command: Named[N] & { name: N }, actions: CommandActions): Promise<void> {
  const definition: Definition<N> = COMMANDS[command.name];
  return definition.run(command, actions);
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
