import { z } from "zod";

/** The keys that say what blocks a merge. */
export const gateConfig = {
  gate: z.strictObject({ blockIncomplete: z.boolean().default(true) }).prefault({}),
};
