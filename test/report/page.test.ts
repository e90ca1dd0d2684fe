import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import { renderReport } from "../../src/report/index.ts";
import { lacks } from "../bot/support/processes.ts";
import { launchChromium } from "./browser.ts";
import { fullPlan } from "./plans.ts";

describe.skipIf(lacks("chromium"))("the HTML report in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(plan: Plan, colorScheme: "light" | "dark" = "light") {
    const page = await browser.newPage({ colorScheme, viewport: { width: 1200, height: 800 } });
    const events: string[] = [];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    await page.setContent(await renderReport(plan, "html"));
    return { page, events };
  }

  it.each([
    ["light", "rgb(255, 255, 255)"],
    ["dark", "rgb(13, 17, 23)"],
  ] as const)("draws the blocked step and a side-by-side diff, %s", async (scheme, background) => {
    const { page, events } = await open(fullPlan(), scheme);
    expect(await page.locator(".step.hangs .blocks").innerText()).toContain("db-migrate");
    const [before, after] = await Promise.all([".removed", ".added"].map((cell) => page.locator(cell).boundingBox()));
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

  it("shows a repository's markup as text", async () => {
    const markup = `"'></title></pre><img src=x onerror=console.log(1)><script>console.log(2)</script>`;
    const { page, events } = await open(fullPlan((value) => value + markup));
    expect([await page.locator("img").count(), await page.locator("script").count()]).toEqual([0, 1]);
    expect(await page.locator("#errors").innerText()).toContain(markup);
    expect(events).toEqual([]);
  });
});
