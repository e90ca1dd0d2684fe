import { appendFile, writeFile } from "node:fs/promises";
import { reviewInCi } from "../bot/ci.ts";
import { renderReport } from "../report/index.ts";

export interface CiFlags {
  repo: string;
  summary?: string;
  html?: string;
}

export async function ciCommand({ repo, summary = process.env.GITHUB_STEP_SUMMARY, html }: CiFlags): Promise<void> {
  const { review, plan } = await reviewInCi(repo, process.env, (message) => console.error(message));
  process.stdout.write(plan ? await renderReport(plan, "terminal") : review.comment);
  if (summary) await appendFile(summary, review.comment);
  if (html && plan) await writeFile(html, await renderReport(plan, "html"));
  if (review.status.state !== "success") process.exitCode = plan?.verdict === "fail" ? 1 : 2;
}
