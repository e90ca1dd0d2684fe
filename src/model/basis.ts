import * as z from "zod";

export const basisSchema = z
  .enum(["configured", "live", "deployed", "found"])
  .describe(
    "Why it is taken to exist. configured: .syncplan.yaml names its root. live: Argo CD has it. deployed: an Application with one of these three deploys it. found: it is only in the files.",
  );

export type Basis = z.infer<typeof basisSchema>;
