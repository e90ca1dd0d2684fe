import { code } from "../prose.ts";
import type { DownloadCause } from "../unchecked.ts";
import type { Explainers } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

const BAD_DOWNLOADS = {
  "redirect-loop": ["redirects too often", "Check the URL."],
  "no-index": ["did not send a chart index", "Check the URL."],
  "no-json": ["sent something other than an OCI registry's JSON", "Check the URL."],
  "wrong-digest": ["sent content that does not match its digest", "Run the plan again."],
} as const;

export const DOWNLOAD: Explainers<DownloadCause> = {
  offline: ({ host }) =>
    bySetting(
      `syncplan is offline, so it cannot reach ${code(host)}.`,
      "SYNCPLAN_LOCAL_REPOSITORIES",
      (name) => `Run syncplan with network access, or give it a local copy as \`URL=FOLDER\` in ${name}.`,
    ),
  "source-not-allowed": ({ host, redirected }) =>
    bySetting(
      `${code(host)}${redirected ? ", to which a download was redirected," : ""} is not an allowed source.`,
      "SYNCPLAN_ALLOWED_SOURCES",
      (name) => `Add it to ${name}.`,
    ),
  "private-address": ({ host }) =>
    bySetting(
      `${code(host)} has a private address.`,
      "SYNCPLAN_PRIVATE_HOSTS",
      (name) => `To allow it, add it to ${name}.`,
    ),
  unreachable: (cause) => ({
    reason: `${code(cause.host)} could not be reached (${cause.code}).`,
    remedy: "Run the plan again.",
  }),
  "access-denied": ({ url, status }) =>
    bySetting(`${code(url)} answered ${status}.`, "SYNCPLAN_CREDENTIALS", (name) => `Add its credential to ${name}.`),
  "http-error": ({ url, status }) => ({
    reason: `${code(url)} answered ${status}.`,
    remedy: "Check the URL, or try again.",
  }),
  "bad-download": ({ from, fault }) => {
    const [what, remedy] = BAD_DOWNLOADS[fault];
    return { reason: `${code(from)} ${what}.`, remedy };
  },
  "bad-archive": ({ output }) => ({
    reason: `An archive could not be unpacked: ${output}.`,
    remedy: "Check that it is a tar archive, and publish it again.",
  }),
  "unsupported-url": ({ url }) => ({
    reason: `${code(url)} is not a URL that syncplan can read.`,
    remedy: "Use an HTTP address, or for Git an SSH one.",
  }),
  "fetch-failed": ({ repository, output, mayUseCredential }) => {
    const reason = `${code(repository)} could not be fetched (${output}).`;
    return mayUseCredential
      ? bySetting(reason, "SYNCPLAN_CREDENTIALS", (name) => `If it is private, add its credential to ${name}.`)
      : bySetting(
          reason,
          "SYNCPLAN_CROSS_REPOSITORY",
          (name) => `If it is private, the operator must allow it in ${name}.`,
        );
  },
  "unknown-host-key": ({ repository }) =>
    bySetting(
      `The SSH host key of ${code(repository)} is not known.`,
      "SYNCPLAN_CREDENTIALS",
      (name) => `Add Argo CD's ConfigMap \`argocd-ssh-known-hosts-cm\` to ${name}.`,
    ),
  "bad-app-key": ({ app }) =>
    bySetting(
      `The private key of GitHub App ${code(app)} cannot be read.`,
      "SYNCPLAN_CREDENTIALS",
      (name) => `Correct its Secret in ${name}.`,
    ),
  "unknown-repository-name": (cause) =>
    bySetting(
      `No repository is named ${code(cause.name)}.`,
      "SYNCPLAN_CREDENTIALS",
      (name) => `Add its Secret to ${name}.`,
    ),
  "not-in-local-folder": ({ repository, missing }) =>
    bySetting(
      `The local folder for ${code(repository)} has no ${code(missing)}.`,
      "SYNCPLAN_LOCAL_REPOSITORIES",
      (name) => `Add it to the folder that ${name} names.`,
    ),
};
