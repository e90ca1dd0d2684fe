import { DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { JsonObject } from "../../model/json.ts";
import { list } from "../../model/prose.ts";
import { bySetting } from "../../model/wording/explanation.ts";
import { groupBy, unique } from "../../util/group.ts";
import type { Advice } from "../advice/advice.ts";
import { draftFrom } from "../advice/advice.ts";
import { draftYaml, unlessEmpty } from "../advice/draft.ts";
import { printable } from "../shared/progress.ts";
import type { DraftTrial } from "./trial.ts";
import { openAdvice } from "./trial.ts";

const WIDTH = 110;
const KUBERNETES_QUESTION: Advice = {
  what: "The clusters",
  cause: "assumed-version",
  ...bySetting(`Kubernetes ${DEFAULT_KUBERNETES} is assumed.`, "kubernetesVersion", (name) => `Set ${name} to theirs.`),
  example: { kubernetesVersion: DEFAULT_KUBERNETES },
};

/** Several pieces of advice that have one remedy. */
export interface Question {
  text: string;
  draft: JsonObject;
}

/** What a person has to supply. Downloads are left out: being online is enough for those. */
export function questionsAbout(trial: DraftTrial): Question[] {
  const assumesVersion = trial.found.assumptions.some((one) => one.kind === "versions" && one.kubernetes);
  const open = [...openAdvice(trial), ...(assumesVersion ? [KUBERNETES_QUESTION] : [])];
  return groupBy(
    open.filter(({ cause }) => cause !== "offline"),
    ({ remedy }) => remedy,
  ).map((alike) => ({
    text: `${list(unique(alike.map(({ what }) => what)))}: ${alike[0].reason} ${alike[0].remedy}`,
    draft: draftFrom(alike),
  }));
}

/** Names from the repository end up in comments, so nothing that YAML takes for a line's end may be left in one. */
function commented(lines: string[]): string {
  return lines.map((line) => `# ${printable(line).replace(/[\n\u2028\u2029]/g, " ")}`.trimEnd()).join("\n");
}

function prose(text: string): string {
  const lines = text.replace(/\s+/g, " ").match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)|\\S+`, "g")) ?? [];
  return commented(lines);
}

/** Why each key is there, by key. */
export type Reasons = Record<string, string[]>;

export function configText(draft: JsonObject, reasons: Reasons, questions: Question[]): string {
  const keys = Object.entries(draft).map(([key, value]) =>
    [...(reasons[key] ?? []).map(prose), draftYaml({ [key]: value }).trimEnd()].join("\n"),
  );
  const asked = questions.map(({ text, draft: example }) => {
    const lines = unlessEmpty(example) ? draftYaml(example).trimEnd().split("\n") : [];
    return [prose(text), ...(lines.length ? [commented(lines)] : [])].join("\n");
  });
  const sections = [
    prose("syncplan's configuration, drafted by `syncplan init`. Its docs/configuration.md describes every key."),
    ...(keys.length ? keys : [prose("No setting was found that would close a gap.")]),
    ...(asked.length
      ? [
          prose("Only you can supply the rest. Put in the real values, then uncomment the keys, or add to one above."),
          ...asked,
        ]
      : []),
  ];
  return `${sections.join("\n\n")}\n`;
}
