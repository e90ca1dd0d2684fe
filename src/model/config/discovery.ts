import * as z from "zod";
import { sourceSchema } from "../argocd/source.ts";
import { DEFAULT_KUBERNETES } from "./defaults.ts";

const globs = z.array(z.string()).default([]);
const stringMap = z.record(z.string(), z.string()).default({});
const VERSION = 'expected a version in quotes, such as "1.30"';
// Unquoted, YAML reads 1.30 as the number 1.3.
const version = z.string(VERSION).regex(/^v?\d+\.\d+(\.\d+)?$/, VERSION);

const capabilities = {
  kubernetesVersion: version.optional(),
  apiVersions: z
    .array(z.string())
    .default([])
    .describe("APIs beyond the built-in ones, as group/version or group/version/Kind, for Helm's Capabilities."),
};

const root = z.strictObject({
  path: z.string().describe("A chart, a kustomization, a folder of manifests or one file."),
  valueFiles: z.string().optional().describe("A glob. Each match is its own Argo CD instance, named after the *."),
  values: z.record(z.string(), z.unknown()).optional().describe("Helm values that are given at installation."),
  instance: z.string().optional().describe("The Argo CD that it is applied to."),
});

const cluster = z.strictObject({
  name: z.string(),
  server: z.string().optional(),
  instance: z.string().optional().describe("The Argo CD that it is registered with. By default, every one."),
  labels: stringMap.describe("Those of its Secret, which a clusters generator selects by."),
  annotations: stringMap.describe("Those of its Secret, which a set's template reads as metadata.annotations."),
  ...capabilities,
});

const environment = z.strictObject({
  applications: globs,
  instances: globs,
  clusters: globs,
  namespaces: globs,
  ...capabilities,
});

const repository = z.strictObject({
  url: z.string(),
  revision: z.string().default("HEAD"),
  path: z.string().default("").describe("Look only in this folder."),
});

const renderedBranch = z.strictObject({
  branch: z.string().describe("The branch that CI writes."),
  path: z.string().default("**").describe("A glob on the path that the Application reads there."),
  source: sourceSchema
    .pick({ path: true, helm: true, kustomize: true, directory: true, plugin: true })
    .strict()
    .describe("What CI renders, as an Argo CD source. In it, {name} and {path} are the Application's."),
});

const pluginEquivalent = sourceSchema
  .pick({ helm: true, kustomize: true, directory: true })
  .extend({ buildOptions: z.string().optional().describe("Flags for kustomize build, in place of argocd-cm's.") })
  .strict()
  .refine(
    ({ helm, kustomize, directory }) => [helm, kustomize, directory].filter(Boolean).length === 1,
    "expected one of helm, kustomize and directory",
  );

/** The settings of a built-in renderer that give what a plugin gives. */
export type PluginEquivalent = z.infer<typeof pluginEquivalent>;

/** The keys that say where Applications are and how they render. */
export const discoveryConfig = {
  argocdVersion: version
    .optional()
    .describe("Where there is no live access. By default, the one that Git installs, else 3.4."),
  instances: z
    .record(z.string(), z.strictObject({ argocdVersion: version }))
    .default({})
    .describe("By name: the version of an Argo CD that differs from the others."),
  kubernetesVersion: version.optional().describe(`By default, ${DEFAULT_KUBERNETES}.`),
  apiVersions: capabilities.apiVersions,
  roots: z.array(root).default([]).describe("Sources of Applications that nothing in Git points to."),
  ignore: globs.describe("Files and folders that are not deployed, such as examples."),
  aliases: z.array(z.string()).default([]).describe("Other URLs by which Applications name this repository."),
  repositories: z.array(repository).default([]).describe("Other repositories that hold Applications for this one."),
  renderedBranches: z.array(renderedBranch).default([]).describe("Branches that CI renders from this one."),
  plugins: z
    .record(z.string(), pluginEquivalent)
    .default({})
    .describe("By plugin: the built-in renderer that gives the same output, for where the operator lacks the plugin."),
  clusters: z.array(cluster).default([]).describe("Clusters that have no Secret in Git."),
  environments: z
    .record(z.string(), environment)
    .default({})
    .describe("By name. An Application belongs to the first whose every given list has a glob that matches."),
  generators: z
    .record(z.string(), z.array(z.record(z.string(), z.unknown())))
    .default({})
    .describe("By ApplicationSet: the parameters of its generator that needs an outside service."),
};
