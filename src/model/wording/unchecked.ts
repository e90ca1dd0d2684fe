import { code } from "../prose.ts";
import type { UncheckedCause } from "../unchecked.ts";
import { DISCOVERY } from "./discovery.ts";
import { DOWNLOAD } from "./download.ts";
import type { Explainers, Explanation } from "./explanation.ts";
import { LEDGER } from "./ledger.ts";
import { LIVE } from "./live.ts";
import { MACHINE } from "./machine.ts";
import { RENDER } from "./render.ts";

const MOST_CAUSES = 3;

const EXPLAINERS: Explainers<UncheckedCause> = {
  ...DOWNLOAD,
  ...MACHINE,
  ...RENDER,
  ...DISCOVERY,
  ...LEDGER,
  ...LIVE,
  "not-judged": ({ by, cause }) => {
    const inner = explainCause(cause);
    const lead = by === "kyverno" ? "Not every Kyverno policy was run" : "No Kubernetes API server judged some writes";
    return { ...inner, reason: `${lead}: ${inner.reason}` };
  },
  "left-out": ({ part, name, cause }) => {
    const inner = explainCause(cause);
    const subject = part === "resource" ? code(name) : `The ${part} ${code(name)}`;
    return { ...inner, reason: `${subject} is left out: ${inner.reason}` };
  },
};

export function explainCause(cause: UncheckedCause): Explanation {
  // TypeScript cannot see that the kind picks the function that takes this cause.
  return (EXPLAINERS[cause.kind] as (cause: UncheckedCause) => Explanation)(cause);
}

/** The reason, the remedy and any tool's output of the first few causes, as one text. A remedy is given once. */
export function describeCauses(...causes: readonly UncheckedCause[]): string {
  const sentences = causes
    .slice(0, MOST_CAUSES)
    .map(explainCause)
    .flatMap(({ reason, remedy, output }) => [reason, remedy, ...(output ? [output] : [])]);
  return sentences.filter((sentence, index) => sentences.lastIndexOf(sentence) === index).join(" ");
}
