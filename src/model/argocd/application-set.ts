import { z } from "zod";
import { isObject, type JsonObject } from "../json.ts";

const object = z.custom<JsonObject>(isObject, "expected a map");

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

/** Generators and the template stay loose here: they are parsed once their parameters are filled in. */
export const applicationSetSchema = z.object({
  metadata: z.object({ name: z.string().min(1), namespace: z.string().optional() }),
  spec: z.object({
    goTemplate: z.boolean().default(false),
    goTemplateOptions: z.array(z.string()).default([]),
    generators: z.array(object),
    template: object,
    templatePatch: z.string().optional(),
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
