import { code, list } from "../prose.ts";
import type { LeftOut, RenderCause } from "../unchecked.ts";
import type { Explainers, Explanation } from "./explanation.ts";
import { bySetting } from "./explanation.ts";

const PLUGIN_NEEDS: Record<Extract<RenderCause, { kind: "plugin-needs" }>["need"], Explanation> = {
  cluster: {
    reason: "must read the cluster, which syncplan never lets it do.",
    remedy: "Give syncplan a definition of the plugin that renders without the cluster.",
  },
  network: bySetting(
    "needs the network.",
    "SYNCPLAN_NETWORK_PLUGINS",
    (name) => `The operator can grant it in ${name}.`,
  ),
  secret: {
    reason: "must decrypt or fetch a secret, which syncplan never does.",
    remedy: "Give syncplan a definition of the plugin that prints placeholders for secrets.",
  },
  program: { reason: "needs a program that is not installed.", remedy: "Put it on the PATH." },
};

export const RENDER: Explainers<Exclude<RenderCause, LeftOut>> = {
  "outside-repository": ({ path, namedIn }) => ({
    reason: namedIn
      ? `${code(namedIn)} names ${code(path)}, which is outside the repository.`
      : `${code(path)} is outside the repository.`,
    remedy: "Move it into the repository.",
  }),
  submodule: ({ path }) => ({
    reason: `${code(path)} is a Git submodule that \`.gitmodules\` does not name, or that is nested too deep.`,
    remedy: "Add it to `.gitmodules`, or name its repository as a source of the Application.",
  }),
  "git-lfs": ({ path }) => ({
    reason: `${code(path)} is stored in Git LFS, which syncplan does not fetch.`,
    remedy: "Commit it as an ordinary file, or take it from a chart repository.",
  }),
  "jsonnet-import": ({ file }) => ({
    reason: `An import in ${code(file)} is not a plain path within the repository.`,
    remedy: "Write it as a quoted, relative path.",
  }),
  "file-parameter-name": () => ({
    reason: "A name in `fileParameters` holds = or a comma, and so could name another file.",
    remedy: "Rename it.",
  }),
  "values-scheme": ({ scheme }) => ({
    reason: `A values file has the scheme ${code(scheme)}, which only a Helm plugin in repo-server reads.`,
    remedy: "Keep a copy in Git, or serve it over HTTPS.",
  }),
  "remote-schema": () => ({
    reason: "Its values schema refers to a URL, and Helm runs without a network.",
    remedy: "Copy the schema into the chart.",
  }),
  "remote-not-followed": () => ({
    reason: "syncplan does not fetch remote plugin configurations, chart homes or deeply nested bases.",
    remedy: "Copy it into the repository.",
  }),
  "kustomize-version": ({ version }) => ({
    reason: `It asks for Kustomize ${code(version)}, and was rendered with version 5.`,
    remedy: "Build it with that version yourself, and compare the output with `syncplan render`.",
  }),
  "kustomize-flags": ({ flags }) =>
    bySetting(
      `It needs ${code(flags.join(" "))}.`,
      "SYNCPLAN_KUSTOMIZE_FLAGS",
      (name) => `The operator can allow that in ${name}.`,
    ),
  "kustomize-plugin": () =>
    bySetting(
      "It needs a Kustomize plugin that syncplan lacks.",
      "SYNCPLAN_PLUGINS",
      (name) => `Render it with a plugin of ${name}.`,
    ),
  "plugin-missing": ({ plugin, file, equivalent }) => {
    if (file)
      return bySetting(
        `${code(file)} is for a config management plugin.`,
        "SYNCPLAN_READY_PLUGINS",
        (name) => `Give syncplan the plugin through \`SYNCPLAN_PLUGINS\` or ${name}.`,
      );
    const missing = bySetting(
      `syncplan does not have ${plugin ? `the plugin ${code(plugin)}` : "a plugin that discovers it"}.`,
      "SYNCPLAN_PLUGINS",
      (name) => `Put its \`plugin.yaml\` in ${name}.`,
    );
    if (!plugin || !equivalent) return missing;
    const tool = "kustomize" in equivalent ? "Kustomize" : "Jsonnet";
    const remedy = `It only calls ${tool}: say so under \`plugins\` in \`.syncplan.yaml\`, as \`syncplan init\` does, or put its \`plugin.yaml\` in \`SYNCPLAN_PLUGINS\`.`;
    return { ...missing, remedy, suggestion: { plugins: { [plugin]: equivalent } } };
  },
  "plugin-unsandboxed": ({ plugin }) =>
    bySetting(
      `The plugin ${code(plugin)} is not run without a sandbox.`,
      "SYNCPLAN_UNSANDBOXED_PLUGINS",
      (name) => `Install bubblewrap, or set ${name}.`,
    ),
  "plugin-edited": ({ plugin }) => ({
    reason: `This change edits its plugin ${code(plugin)}, and a plugin from a pull request is never run.`,
    remedy: "Restart repo-server after the merge, and check its diff there.",
  }),
  "plugin-needs": ({ plugin, need }) => ({
    ...PLUGIN_NEEDS[need],
    reason: `The plugin ${code(plugin)} ${PLUGIN_NEEDS[need].reason}`,
  }),
  "needs-api": ({ apis }) => ({
    ...bySetting(
      `Its chart renders only if the cluster serves ${list(apis.map(code))}, and nothing here says that it does.`,
      "apiVersions",
      (name) => `If it does, add that to ${name} in \`.syncplan.yaml\`.`,
    ),
    suggestion: { apiVersions: apis },
  }),
  "data-behind-api": ({ apis, resources }) => ({
    ...bySetting(
      `Whether it deletes ${list(resources.map(({ kind, name }) => `${kind} ${code(name)}`))} depends on whether the cluster serves ${list(apis.map(code))}, and nothing here says.`,
      "apiVersions",
      (name) => `If it does, add that to ${name} in \`.syncplan.yaml\`. Live access settles it either way.`,
    ),
    suggestion: { apiVersions: apis },
  }),
  "needs-kubernetes-version": ({ assumed, output }) => ({
    ...bySetting(
      `Its chart does not render for Kubernetes ${assumed}, which is only assumed.`,
      "kubernetesVersion",
      (name) => `Set ${name} in \`.syncplan.yaml\`.`,
    ),
    output,
  }),
  "encrypted-values": ({ output }) => ({
    reason: "It does not render with placeholders for its secret values.",
    remedy: "Render it yourself where the secrets can be decrypted, and review that output.",
    output,
  }),
};
