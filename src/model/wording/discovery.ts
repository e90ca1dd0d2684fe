import { flatten } from "../argocd/parameters.ts";
import { code, list } from "../prose.ts";
import type { DeclaringSource, DiscoveryCause, RootSetting } from "../unchecked.ts";
import type { Explainers } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

function describeRoots(roots: RootSetting[]): string {
  const ways = roots.map(({ valueFiles, values = {} }) => {
    const settings = Object.entries(flatten(values)).map(([key, value]) => `${key}=${value}`);
    return code([valueFiles?.replace(/^\//, "") ?? [], settings].flat().join(", "));
  });
  return `${code(roots[0]?.path ?? "")} is installed with ${ways.length > 1 ? "each of " : ""}${list(ways)}`;
}

export const DISCOVERY: Explainers<DiscoveryCause> = {
  "outside-generator": ({ set, generator }) => ({
    ...bySetting(
      `Its ${code(generator)} generator needs an outside service.`,
      `generators.${set}`,
      (name) => `List its parameters under ${name} in \`.syncplan.yaml\`.`,
    ),
    example: { generators: { [set]: [{ PARAMETER: "VALUE" }] } },
  }),
  "unknown-clusters": ({ output }) => ({
    ...bySetting(
      `The clusters that it is for are not known${output ? ", and it does not render for a stand-in cluster" : ""}.`,
      "clusters",
      (name) => `List them under ${name} in \`.syncplan.yaml\`; \`syncplan doctor\` drafts the list.`,
    ),
    output,
  }),
  "go-template": ({ output }) => ({
    reason: `A Go template could not be evaluated (${output}).`,
    remedy: "Check it with `argocd appset generate`.",
  }),
  "template-option": ({ option }) => ({
    reason: `syncplan does not know the template option ${code(option)}.`,
    remedy: "Check its spelling.",
  }),
  "nested-too-deep": ({ depth }) => ({
    reason: `Applications nest more than ${depth} deep here.`,
    remedy: "Look for an Application that deploys one of its own parents, and remove it.",
  }),
  "invalid-source": ({ output, looseFile }) => ({
    ...bySetting(
      "It is invalid, and Argo CD keeps the Applications that it made from it before.",
      "ignore",
      (name) => `Correct the error in that file. If it is not deployed, add it to ${name}.`,
    ),
    suggestion: looseFile ? { ignore: [looseFile] } : undefined,
    output,
  }),
  "root-needs-values": ({ output, roots }) => ({
    ...bySetting(
      output ? "It does not render with its default values." : "It needs a value that is given when it is installed.",
      "roots",
      (name) =>
        roots
          ? `The files suggest that ${describeRoots(roots)}. List that under ${name} in \`.syncplan.yaml\`, as \`syncplan init\` does, or add the chart to \`ignore\`.`
          : `List it with the values files that you deploy it with under ${name}, or add it to \`ignore\`.`,
    ),
    suggestion: roots && { roots },
    output,
  }),
  "no-known-application": ({ output }) => ({
    ...bySetting(
      `No known Application reads it${output ? ", and it does not render by itself" : ""}.`,
      "repositories",
      (name) =>
        `Name the repository that holds its Application under ${name} in \`.syncplan.yaml\`, or add it to \`ignore\`.`,
    ),
    example: { repositories: [{ url: "https://git.example.com/OWNER/NAME.git" }] },
    output,
  }),
};

export function describeSource(source: DeclaringSource): string {
  switch (source.type) {
    case "file":
      return code(source.path);
    case "object":
      return `${source.kind} ${code(source.name)}`;
    case "repository":
      return `${code(source.url)} at ${code(source.revision)}`;
  }
}
