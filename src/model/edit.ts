import * as z from "zod";

export const editSchema = z.object({
  path: z.string(),
  startLine: z.number().describe("In the change's last commit, from 1."),
  endLine: z.number(),
  text: z.string().describe("What takes the place of those lines, with its line endings."),
});

export type Edit = z.infer<typeof editSchema>;
