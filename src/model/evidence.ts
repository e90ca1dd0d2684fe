import * as z from "zod";
import { plural } from "./prose.ts";

// What sources other than this change's own manifests say of it.

export const newImageSchema = z.object({
  image: z.string(),
  status: z.enum(["found", "absent", "not-verified"]).describe("What its registry says."),
  reason: z.string().optional().describe("Why it is not verified."),
});

export const promotedSchema = z.object({
  name: z.string().describe("An image's repository, or a chart."),
  version: z.string(),
  toProduction: z.boolean(),
  environment: z.string().describe("The one before the Application's own."),
  application: z.string().describe("Its counterpart there, as instance/name."),
  state: z.enum(["has", "had", "lacks", "unknown"]).describe("Whether the target branch gives it that version."),
  since: z.string().optional().describe("When it got it, in ISO 8601, where Git's history tells."),
  until: z.string().optional(),
  live: z
    .object({ runs: z.boolean(), health: z.string(), hours: z.number().optional().describe("For how long both hold.") })
    .optional(),
});

/** A version that enters an environment, and what the environment before it has had. */
export type Promoted = z.infer<typeof promotedSchema>;

export function isProven({ state, live }: Promoted): boolean {
  return state === "had" || (state === "has" && (!live || (live.runs && live.health === "Healthy")));
}

/** Whole hours between two moments in ISO 8601. */
export function hoursBetween(from: string, to: string): number {
  return Math.max(0, Math.floor((Date.parse(to) - Date.parse(from)) / 3_600_000));
}

export function hoursInWords(hours: number): string {
  if (hours < 1) return "less than an hour";
  return hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day");
}
