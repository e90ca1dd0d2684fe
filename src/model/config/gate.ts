import { z } from "zod";

/** The keys that say what blocks a merge. */
export const gateConfig = {
  gate: z
    .strictObject({
      blockIncomplete: z.boolean().default(true).describe("Whether a change that was not checked in full is blocked."),
    })
    .prefault({}),
};
