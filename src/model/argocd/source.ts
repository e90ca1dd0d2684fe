import * as z from "zod";

const text = z.string().optional();
const flag = z.boolean().optional();
const strings = z.array(z.string()).optional();
const stringMap = z.record(z.string(), z.string()).optional();
const orEmpty = z.string().default("");

const helmSchema = z.object({
  valueFiles: strings,
  ignoreMissingValueFiles: flag,
  values: text,
  valuesObject: z.record(z.string(), z.unknown()).optional(),
  parameters: z.array(z.object({ name: orEmpty, value: orEmpty, forceString: flag })).optional(),
  fileParameters: z.array(z.object({ name: orEmpty, path: orEmpty })).optional(),
  releaseName: text,
  namespace: text,
  version: text,
  passCredentials: flag,
  skipCrds: flag,
  skipTests: flag,
  skipSchemaValidation: flag,
  kubeVersion: text,
  apiVersions: strings,
});

const kustomizeSchema = z.object({
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  images: strings,
  replicas: z.array(z.object({ name: z.string(), count: z.union([z.number(), z.string()]) })).optional(),
  commonLabels: stringMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: stringMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  patches: z.array(z.record(z.string(), z.unknown())).optional(),
  components: strings,
  ignoreMissingComponents: flag,
  version: text,
  kubeVersion: text,
  apiVersions: strings,
});

const jsonnetVariables = z.array(z.object({ name: z.string(), value: orEmpty, code: flag })).optional();

const directorySchema = z.object({
  recurse: flag,
  include: text,
  exclude: text,
  disableExtensionFilter: flag,
  jsonnet: z.object({ extVars: jsonnetVariables, tlas: jsonnetVariables, libs: strings }).optional(),
});

const pluginSchema = z.object({
  name: text,
  env: z.array(z.object({ name: z.string(), value: orEmpty })).optional(),
  parameters: z.array(z.object({ name: orEmpty, string: text, map: stringMap, array: strings })).optional(),
});

export const sourceSchema = z.object({
  repoURL: z.string(),
  path: text,
  chart: text,
  targetRevision: text,
  tagPrefix: text,
  ref: text,
  name: text,
  helm: helmSchema.optional(),
  kustomize: kustomizeSchema.optional(),
  directory: directorySchema.optional(),
  plugin: pluginSchema.optional(),
});

export type Source = z.infer<typeof sourceSchema>;
export type HelmSource = z.infer<typeof helmSchema>;
export type KustomizeSource = z.infer<typeof kustomizeSchema>;
