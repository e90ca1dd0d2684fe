import * as z from "zod";

/** The keys that bear on merging. */
export const gateConfig = {
  riskLabel: z.boolean().default(false).describe("Whether a pull request gets its plan's risk level as a label."),
  gate: z
    .strictObject({
      blockIncomplete: z.boolean().default(true).describe("Whether a change that was not checked in full is blocked."),
    })
    .prefault({}),
};
