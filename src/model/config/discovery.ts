import { z } from "zod";

/** The keys that say where Applications are and how they render. */
export const discoveryConfig = {
  roots: z
    .array(z.strictObject({ path: z.string(), valueFiles: z.string().optional() }))
    .default([])
    .describe("Sources of Applications that nothing in Git points to."),
};
