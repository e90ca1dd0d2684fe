import { code, plural } from "../prose.ts";
import type { LiveCause } from "../unchecked.ts";
import type { Explainers } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

export const LIVE: Explainers<LiveCause> = {
  "argocd-status": ({ host, status }) => {
    const server = `Argo CD at ${code(host)}`;
    if (status === 401)
      return {
        reason: `${server} rejected the token (401), which may have expired.`,
        remedy: "Generate a new token for syncplan's account in Argo CD.",
      };
    if (status === 403)
      return {
        reason: `${server} refused access (403).`,
        remedy: "Grant the token's role `applications, get` for it.",
      };
    return { reason: `${server} answered ${status}.`, remedy: "Run the plan again." };
  },
  "argocd-timeout": ({ host, seconds }) =>
    bySetting(
      `Argo CD at ${code(host)} did not answer within ${plural(seconds, "second")}.`,
      "SYNCPLAN_ARGOCD_TIMEOUT_SECONDS",
      (name) => `Raise ${name}, or run the plan again.`,
    ),
  "argocd-unreachable": (cause) => ({
    reason: `Argo CD at ${code(cause.host)} ${cause.code ? `could not be reached (${cause.code})` : "gave a reply that is not its API's"}.`,
    remedy: "Check its address in `SYNCPLAN_ARGOCD_SERVERS` or `ARGOCD_SERVER`.",
  }),
  "argocd-lacks-application": () => ({
    reason: "Argo CD shows the token no such Application with this repository as a source.",
    remedy: "If it exists, grant the token's role `applications, get` for it.",
  }),
  "argocd-unreadable-application": () => ({
    reason: "Argo CD holds it in a form that syncplan cannot read.",
    remedy: "Report this as a bug.",
  }),
};
