import { code, list } from "../prose.ts";
import type { LedgerCause } from "../unchecked.ts";
import type { Explainers } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

export const LEDGER: Explainers<LedgerCause> = {
  "fails-on-both-sides": ({ output }) => ({
    reason: "It renders neither before nor after this change, so what the change does to it is unknown.",
    remedy:
      "If Argo CD cannot render it either, correct the error. If it can, run `syncplan doctor` with live access to see what differs.",
    output,
  }),
  "old-side-fails": ({ output }) => ({
    ...bySetting(
      "It does not render on the target branch or in its recent history, so what is deployed now is unknown.",
      "ARGOCD_SERVER",
      (name) => `Compare it with the cluster by hand, or give syncplan live access through ${name}.`,
    ),
    output,
  }),
  "awaits-promotion": ({ branch }) =>
    bySetting(
      `It is only a guess that this is what gets promoted to ${code(branch)}.`,
      "renderedBranches",
      (name) => `Say what that branch is rendered from under ${name} in \`.syncplan.yaml\`.`,
    ),
  unsupported: ({ holder, names }) => ({
    reason: `${holder} has ${list(names.map(code))}, whose effect on a sync syncplan does not know.`,
    remedy:
      "If that is a misspelling, correct it. If not, look the setting up in Argo CD's manual, and accept the plan if it does no harm.",
  }),
  "partly-ignored": ({ set }) => ({
    reason: `ApplicationSet ${code(set)} ignores some of the fields that change in this Application, but not all. The plan shows all of them applied.`,
    remedy: "Change the ignored fields in a pull request of their own.",
  }),
  "invalid-config": () => ({
    reason: "The target branch's `.syncplan.yaml` is invalid, so the roots and clusters that it names were not used.",
    remedy: "Correct that file in a pull request of its own first.",
  }),
  "merge-conflict": () => ({ reason: "There is no merge result to plan.", remedy: "Resolve the conflict." }),
  unaccounted: () => ({ reason: "syncplan could not tell what this file affects.", remedy: "Report this as a bug." }),
};
