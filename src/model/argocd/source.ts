import { z } from "zod";

export const sourceSchema = z.looseObject({
  repoURL: z.string(),
  path: z.string().optional(),
  chart: z.string().optional(),
  targetRevision: z.string().optional(),
  ref: z.string().optional(),
});

export type Source = z.infer<typeof sourceSchema>;
