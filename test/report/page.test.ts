import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import { renderReport } from "../../src/report/index.ts";
import { lacks } from "../bot/support/processes.ts";
import { launchChromium } from "./browser.ts";
import { application, diff, finding, fullPlan, plan, ref, sync, twoEnvironments } from "./plans.ts";

const ADDRESS = "https://reports.example.com/one";
const LAPTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 800 };

/** Each Application has 12 Jobs that get one edit. The last of them stops its sync, for one cause in all. */
function crowdedPlan(count: number): Plan {
  const crowded = (_: unknown, i: number) => {
    const jobs = Array.from({ length: 12 }, (_job, j) => ref("Job", `job-${i}-${j}-sim`));
    const resources = jobs.map((job, j) => ({ ...job, hook: false, blocks: j === 11 }));
    return application(`app-${i}`, "base", {
      sync: sync({
        outcome: "fails",
        resources: jobs.map((job) => ({ ...job, action: "update" })),
        steps: [{ phase: "Sync", wave: 0, state: "fails", resources }],
      }),
      diffs: jobs.map(({ name }) =>
        diff(name, `@@ -1,4 +1,4 @@\n own: of-${name}\n spec:\n-  a: 1\n-  b: 1\n+  a: 2\n+  b: 2`),
      ),
      findings: [finding({ severity: "error", resource: jobs[11], title: `${jobs[11]?.name} cannot be updated` })],
    });
  };
  return plan("fail", Array.from({ length: count }, crowded));
}

const shownText = (page: Page, selector = "body") => page.locator(selector).innerText();
const choose = (page: Page, menu: string, label: string) => page.getByLabel(menu).selectOption({ label });
const unfoldAll = (page: Page) =>
  page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)");

describe.skipIf(lacks("chromium"))("the HTML report in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(shown: Plan, colorScheme: "light" | "dark" = "light", viewport = LAPTOP) {
    const page = await browser.newPage({ colorScheme, viewport, permissions: ["clipboard-read"] });
    const events: string[] = [];
    const body = await renderReport(shown, "html");
    await page.route("**", (route) => route.fulfill({ contentType: "text/html", body }));
    page.on("request", (request) => request.url() === ADDRESS || events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    await page.goto(ADDRESS);
    return { page, events };
  }

  it.each([
    ["light", "rgb(255, 255, 255)"],
    ["dark", "rgb(13, 17, 23)"],
  ] as const)("draws the blocked step and a side-by-side diff, %s", async (scheme, background) => {
    const { page, events } = await open(fullPlan(), scheme);
    expect(await page.locator(".step.hangs .blocks").innerText()).toContain("db-migrate");
    const [before, after] = await Promise.all(
      [".removed", ".added"].map((cell) => page.locator(`.whole ${cell}`).boundingBox()),
    );
    expect(after?.y).toBe(before?.y);
    expect(after?.x).toBeGreaterThan(before?.x ?? 0);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(background);
    expect(events).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${scheme}.png`), fullPage: true });
  });

  it("filters by environment and by Application", async () => {
    const { page } = await open(fullPlan());
    await page.getByLabel("Environment").selectOption({ label: "stage" });
    expect(await page.locator(".scroll tbody tr:visible").allInnerTexts()).toEqual([
      expect.stringContaining("payments-stage"),
    ]);
    expect([await page.isVisible("#errors"), await page.isVisible("#diff")]).toEqual([false, true]);
    await page.getByLabel("Environment").selectOption("");
    await page.getByLabel("Application").selectOption({ label: "vault" });
    expect([await page.isVisible("#unchecked"), await page.isVisible("#diff")]).toEqual([true, false]);
  });

  it("never shows another environment's commands or values under a filter", async () => {
    const { page } = await open(twoEnvironments());
    await choose(page, "Environment", "stage");
    expect(await shownText(page, "#errors")).toMatch(/stage-ns[\s\S]*terminate-op payments-stage/);
    expect(await shownText(page, "#diff")).toContain("replicas: 11");
    await unfoldAll(page);
    const text = (await page.locator("section:visible").allInnerTexts()).join();
    expect(text).toContain("argocd app sync payments-stage");
    expect(text).not.toMatch(/payments-prod|prod-ns|replicas: 30/);
  });

  it("gives an Application its own error and totals, and keeps the filter in the address", async () => {
    const { page } = await open(crowdedPlan(14));
    await choose(page, "Application", "app-7");
    const view = async () => [await shownText(page, "#counts"), await shownText(page, "#errors")];
    const before = await view();
    expect(before).toEqual(["1 of 14 Applications · 12 to update", expect.stringContaining("job-7-11-sim")]);
    expect(before[1]).not.toContain("job-0");
    expect(page.url()).toBe(`${ADDRESS}#application=app-7`);
    await page.reload();
    expect(await view()).toEqual(before);
  });

  it("finds one resource among 6,000, with its own diff, and says when it finds none", async () => {
    const { page, events } = await open(crowdedPlan(500));
    expect(await page.evaluate("document.body.scrollHeight")).toBeLessThan(4000);
    await page.getByLabel("Search").fill("JOB-377-4-sim");
    expect((await shownText(page, "#diff")).match(/own: \S+/g)).toEqual(Array(2).fill("own: of-job-377-4-sim"));
    expect(await page.isVisible("#nothing")).toBe(false);
    await page.getByLabel("Search").fill("no such thing");
    expect([await page.isVisible("#nothing"), await page.locator("section:visible").count()]).toEqual([true, 0]);
    expect(events).toEqual([]);
  });

  it.each([LAPTOP, PHONE])("has the first error and its fix on the first screen, at $width px", async (viewport) => {
    const { page } = await open(crowdedPlan(14), "light", viewport);
    const fix = await page.locator("#errors .whole").getByText("Fix:").boundingBox();
    expect((fix?.y ?? 0) + (fix?.height ?? Number.NaN)).toBeLessThan(viewport.height);
  });

  it("has contents and filters that stay in view, and starts a long step with what stops it", async () => {
    const { page } = await open(crowdedPlan(40));
    await page.locator("nav").getByText("Sync order").click();
    await page.locator("#order .entry > summary").first().click();
    expect(await page.evaluate("scrollY")).toBeGreaterThan(300);
    expect((await page.getByLabel("Search").boundingBox())?.y).toBeGreaterThanOrEqual(0);
    expect(await page.locator("#order .step li").first().innerText()).toContain("job-0-11-sim");
  });

  it("fits a phone, with the outcome in view and unified diffs", async () => {
    const { page } = await open(crowdedPlan(1), "light", PHONE);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.width);
    const outcome = await page.locator("td.bad").boundingBox();
    expect((outcome?.x ?? 0) + (outcome?.width ?? Number.NaN)).toBeLessThanOrEqual(PHONE.width);
    expect((await shownText(page, ".whole .diff")).match(/\w+: \S+/g)).toEqual([
      "own: of-job-0-0-sim",
      "a: 1",
      "b: 1",
      "a: 2",
      "b: 2",
    ]);
    const lefts = await page
      .locator(".whole .diff div:visible")
      .evaluateAll((lines) => lines.map((line) => line.getBoundingClientRect().x));
    expect(new Set(lefts).size).toBe(1);
  });

  it("copies a command", async () => {
    const { page } = await open(fullPlan());
    await page.locator("#errors").getByRole("button", { name: "Copy" }).last().click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe("kubectl describe job db-migrate");
  });

  it("explains its signs, and keeps red for what is certain", async () => {
    const { page } = await open(fullPlan());
    expect(await shownText(page, "#applications")).toContain("+ created, ~ updated");
    const colour = (cell: string) => page.locator(cell).evaluate((element) => getComputedStyle(element).color);
    expect(await colour("td.unsure")).not.toBe(await colour("td.bad"));
  });

  it("shows a repository's markup as text", async () => {
    const markup = `"'></title></pre><img src=x onerror=console.log(1)><script>console.log(2)</script>`;
    const { page, events } = await open(fullPlan((value) => value + markup));
    expect([await page.locator("img").count(), await page.locator("script").count()]).toEqual([0, 1]);
    expect(await page.locator("#errors").innerText()).toContain(markup);
    expect(events).toEqual([]);
  });
});
