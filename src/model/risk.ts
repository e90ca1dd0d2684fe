import * as z from "zod";

export const RISK_LEVELS = ["low", "medium", "high"] as const;

export const riskSchema = z.object({
  level: z.enum(RISK_LEVELS).describe("How much the change needs a person's review. It never blocks a merge."),
  reasons: z.array(z.string()).describe("Why it has this level, in a few words each. Empty for low."),
});

export type Risk = z.infer<typeof riskSchema>;
export type RiskLevel = Risk["level"];
