import * as z from "zod";
import { isObject, type JsonObject } from "../json.ts";

const object = z.custom<JsonObject>(isObject, "expected a map");

const strings = z.array(z.string()).default([]);

export const selectorSchema = z.object({
  matchLabels: z.record(z.string(), z.string()).default({}),
  matchExpressions: z
    .array(
      z.object({
        key: z.string(),
        operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
        values: z.array(z.string()).default([]),
      }),
    )
    .default([]),
});

const stepSchema = z.object({
  matchExpressions: z
    .array(z.object({ key: z.string().default(""), operator: z.string().default(""), values: strings }))
    .default([]),
  maxUpdate: z.union([z.number(), z.string()]).optional(),
});

const ignoredSchema = z.object({ name: z.string().optional(), jsonPointers: strings, jqPathExpressions: strings });

/** Generators and the template stay loose here: they are parsed once their parameters are filled in. */
export const applicationSetSchema = z.object({
  metadata: z.object({ name: z.string().min(1), namespace: z.string().optional() }),
  spec: z.object({
    goTemplate: z.boolean().default(false),
    goTemplateOptions: z.array(z.string()).default([]),
    generators: z.array(object),
    template: object,
    templatePatch: z.string().optional(),
    strategy: z
      .object({
        type: z.string().optional(),
        rollingSync: z.object({ steps: z.array(stepSchema).default([]) }).optional(),
      })
      .optional(),
    ignoreApplicationDifferences: z.array(ignoredSchema).default([]),
    syncPolicy: z
      .object({
        preserveResourcesOnDeletion: z.boolean().default(false),
        applicationsSync: z.enum(["sync", "create-only", "create-update", "create-delete"]).default("sync"),
      })
      .prefault({}),
  }),
});

export type ApplicationSet = z.infer<typeof applicationSetSchema>;
export type Selector = z.infer<typeof selectorSchema>;

export type IgnoredInApplication = z.infer<typeof ignoredSchema>;

/** An Application's place in a `RollingSync`. Steps count from 1. */
export interface RolloutPlace {
  /** Absent when no step selects it. */
  step?: number;
  steps: number;
  /** Its step has `maxUpdate: 0`. */
  isByHand: boolean;
}

/** As `buildAppDependencyList` in the ApplicationSet controller. Undefined for a set that syncs all at once. */
export function rolloutPlace({ spec }: ApplicationSet, labels: Record<string, string>): RolloutPlace | undefined {
  const steps = spec.strategy?.type === "RollingSync" ? spec.strategy.rollingSync?.steps : undefined;
  if (!steps?.length) return undefined;
  const index = steps.findIndex(({ matchExpressions }) =>
    matchExpressions.every(({ key, operator, values }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      if (value === undefined) return operator !== "In";
      return operator === (values.includes(value) ? "In" : "NotIn");
    }),
  );
  const isByHand = /^0%?$/.test(String(steps[index]?.maxUpdate));
  return { step: index < 0 ? undefined : index + 1, steps: steps.length, isByHand };
}

export function selects({ matchLabels, matchExpressions }: Selector, labels: Record<string, string>): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
      const isListed = value !== undefined && values.includes(value);
      return { In: isListed, NotIn: !isListed, Exists: value !== undefined, DoesNotExist: value === undefined }[
        operator
      ];
    })
  );
}
