import type { Plan } from "../model/plan.ts";
import type { ReportOptions } from "./outline/options.ts";

export type { ReportOptions };

export const formats = ["terminal", "markdown", "json", "html", "sarif"] as const;
export type Format = (typeof formats)[number];

/** The text ends with a newline. Each format is loaded on demand, so that the command line starts quickly. */
export async function renderReport(plan: Plan, format: Format, options: ReportOptions = {}): Promise<string> {
  switch (format) {
    case "terminal":
      return (await import("./terminal.ts")).terminal(plan, options);
    case "markdown":
      return (await import("./markdown/comment.ts")).comment(plan, options);
    case "html":
      return (await import("./html/page.ts")).page(plan, options);
    case "sarif":
      return (await import("./sarif.ts")).sarif(plan, options);
    case "json":
      return `${JSON.stringify(plan, null, 2)}\n`;
  }
}
