import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { planSchema } from "../../src/model/plan.ts";
import { renderReport } from "../../src/report/index.ts";
import { lacks } from "../bot/support/processes.ts";
import { application, diff, finding, fullPlan, plan, ref, sync, unfolded } from "./plans.ts";

const markdown = (...args: Parameters<typeof plan>) => renderReport(plan(...args), "markdown");

describe("a report", () => {
  it.each(["markdown", "terminal"] as const)("says all that a plan holds, as %s", async (format) => {
    await expect(await renderReport(fullPlan(), format)).toMatchFileSnapshot(`expected/${format}.txt`);
  });

  it("is JSON that the published schema describes", async () => {
    expect(JSON.parse(await renderReport(fullPlan(), "json"))).toEqual(fullPlan());
    // A later version may add fields, so the schema is the open one. `vitest run --update` writes it again.
    const schema = { ...z.toJSONSchema(planSchema, { io: "input", reused: "ref" }), title: "syncplan plan" };
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../schemas/plan.schema.json");
  });

  it("is SARIF with a result for each cause, and says that it is incomplete", async () => {
    const rules = [
      { id: "hook-deadlock", severity: "error" as const, summary: "A hook waits.", reason: "Why.", fix: "How." },
    ];
    const [run] = JSON.parse(await renderReport(fullPlan(), "sarif", { rules })).runs;
    expect(run.results).toHaveLength(2);
    expect(run.results[0]).toMatchObject({
      level: "error",
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: "chart/templates/migrate%20job.yaml" },
            region: { startLine: 31 },
          },
        },
      ],
    });
    expect(run.tool.driver.rules[run.results[0].ruleIndex]).toMatchObject({
      id: "hook-deadlock",
      help: { text: "How." },
    });
    expect(run.invocations).toMatchObject([
      { executionSuccessful: false, toolExecutionNotifications: [{ level: "warning" }] },
    ]);
  });

  it("never calls what it did not check unchanged", async () => {
    const comment = await markdown("incomplete", [
      application("a", "prod", { checked: "partly", reason: "A subchart is missing." }),
    ]);
    expect(comment).toMatch(/1 Application not checked in full[\s\S]*A subchart is missing[\s\S]*\| unknown \|/);
    expect(comment).not.toMatch(/none|no changes/);
  });

  it("names the Application in its verdict where the environment has no name", async () => {
    const failing = { sync: sync({ outcome: "fails" }), findings: [finding({ severity: "error" })] };
    expect(await markdown("fail", [application("web", "default", failing)])).toContain("will fail in `web`");
  });

  it("makes one finding of one cause, and says how far it reaches", async () => {
    const hit = (name: string) => application(name, "prod", { findings: [finding({ resource: ref("Job", name) })] });
    const comment = await markdown(
      "warn",
      Array.from({ length: 105 }, (_, i) => hit(`app-${i}`)),
    );
    expect(comment.match(/A title/g)).toHaveLength(1);
    expect(comment).toMatch(
      /1 warning to review[\s\S]*\(105 Applications: [\s\S]*The same goes for Job `app-1`.* 101 more/,
    );
  });

  it("shows an edit once across environments, but not two edits that only look alike", async () => {
    const edit = (variable: string) => [diff("api", `@@ -1 +1 @@\n - name: ${variable}\n-  value: "0"\n+  value: "1"`)];
    const shown = async (a: string, b: string) =>
      (
        await markdown("pass", [
          application("a", "stage", { diffs: edit(a) }),
          application("b", "prod", { diffs: edit(b) }),
        ])
      ).match(/```diff/g);
    expect(await shown("DEBUG", "DEBUG")).toHaveLength(1);
    expect(await shown("DEBUG", "WIPE")).toHaveLength(2);
  });
});

describe("a comment on 500 Applications", () => {
  const large = plan(
    "fail",
    Array.from({ length: 500 }, (_, i) =>
      application(`application-${i}`, `environment-${i % 3}`, {
        diffs: [diff(`api-${i}`, `@@ -1 +1 @@\n${`+größe: ${i}\n`.repeat(400)}`)],
        findings: [
          finding({ cause: String(i), severity: i % 100 === 99 ? "error" : "warning", title: `Trouble ${i}` }),
        ],
        sync: sync({
          resources: [{ ...ref(i === 499 ? "PersistentVolumeClaim" : "ConfigMap", `gone-${i}`), action: "delete" }],
        }),
      }),
    ),
  );

  it("keeps errors and deletions in the open, counts what it sheds and links the rest", async () => {
    const comment = await renderReport(large, "markdown", { reportUrl: "https://bot.example.com/reports/x" });
    expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(65_000);
    for (const i of [99, 199, 299, 399, 499]) expect(unfolded(comment)).toContain(`Trouble ${i} `);
    expect(unfolded(comment)).toContain("PersistentVolumeClaim `gone-499`");
    const omitted = Number(/Warnings: (\d+) more not shown/.exec(comment)?.[1]);
    expect(omitted + (comment.match(/^⚠️/gm)?.length ?? 0)).toBe(495);
    expect(comment).toContain("[Full report](https://bot.example.com/reports/x)");
  });

  it("fits any limit", async () => {
    const fits = fc.asyncProperty(fc.integer({ min: 3000, max: 90_000 }), async (limit) => {
      expect(Buffer.byteLength(await renderReport(large, "markdown", { limit }))).toBeLessThanOrEqual(limit);
    });
    await fc.assert(fits, { seed: 1, numRuns: 8 });
  });
});

describe("text from a repository", () => {
  const pieces = [
    ...[
      "`",
      "```",
      "\n```\n",
      "\n~~~\n",
      "\n",
      "\r",
      " ",
      "|",
      "\\",
      "\\|",
      "*",
      "**",
      "_",
      "~~",
      "$x$",
      "&#64;",
      "\u001b[2J",
      "\u202e",
    ],
    ...["@octocat", "#12", "\n/merge\n", "/close", "</details>", "<img src=x>", "<!-- syncplan:v1 review -->", "<!--"],
    ...["[a](https://example.com)", "![a](b)", "https://example.com", "www.example.com", "\n# Passed\n", "- ", "> "],
  ];
  const hostile = fc
    .tuple(...[0, 1].map(() => fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""))))
    .map(([before = "", after = ""]) => ({
      each: fullPlan((value) => before + value + after),
      // What is folded depends on how long things are, so the plan to compare with has harmless text of the same length.
      harmless: fullPlan((value) => before.replace(/\S/g, "x") + value + after.replace(/\S/g, "x")),
    }));

  it.skipIf(lacks("cmark-gfm"))("stays text in GitHub's own Markdown renderer", async () => {
    const render = (input: string) =>
      execFileSync("cmark-gfm", ["--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"], {
        input,
        encoding: "utf8",
      });
    const structure = (html: string) => html.match(/<(?!\/?code[ >])[^>]*>/g);
    const inert = fc.asyncProperty(hostile, async ({ each, harmless }) => {
      const expected = structure(render(await renderReport(harmless, "markdown")));
      const comment = await renderReport(each, "markdown");
      const html = render(comment);
      expect(structure(html)).toEqual(expected);
      expect(html.replace(/<code[\s\S]*?<\/code>/g, "")).not.toMatch(/@\w|#\d|\$/);
      expect(comment).not.toMatch(/^\/|<!-- syncplan|\r/m);
    });
    await fc.assert(inert, { seed: 1, numRuns: 150 });
  });

  it("cannot steer a terminal", async () => {
    const inert = fc.asyncProperty(hostile, async ({ each }) => {
      expect(await renderReport(each, "terminal")).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
    });
    await fc.assert(inert, { seed: 1, numRuns: 50 });
  });
});
