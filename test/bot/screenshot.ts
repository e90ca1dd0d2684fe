// Usage: npx tsx test/bot/screenshot.ts, after a build, with gitea and chromium on the PATH and an emoji font.
// Has the service review examples/payments in a real Gitea, and writes the comment to docs/review.png.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../report/browser.ts";
import { GiteaServer } from "./support/gitea.ts";
import { Service } from "./support/processes.ts";

function filesOf(side: string, url: string) {
  const folder = join("examples/payments", side);
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const read = (path: string) =>
    readFileSync(path, "utf8").replaceAll("https://git.example.com/acme/payments.git", url);
  return Object.fromEntries(paths.map((path) => [relative(folder, path), read(path)]));
}

const gitea = await new GiteaServer().start();
const service = await new Service({ ...gitea.env(), SYNCPLAN_API_SERVER: "" }).start();
const browser = await launchChromium();
try {
  const options = { service: service.url, isPrivate: false };
  const repository = await gitea.addRepository("payments", (url) => filesOf("main", url), options);
  const change = { ...filesOf("change", repository.url), "chart/templates/legacy-flags.yaml": null };
  const { number } = await repository.openPull(change, "Release 1.5.0, with a migration and a new database Secret");
  while ((await repository.state(number)) !== "failure") await sleep(500);

  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, deviceScaleFactor: 1.5 });
  await page.goto(`${gitea.url}/acme/payments/pulls/${number}`);
  await page
    .locator(".timeline-item.comment", { hasText: "syncplan:" })
    .locator(".content")
    .first()
    .screenshot({ path: "docs/review.png" });
} finally {
  await Promise.all([browser.close(), service.dispose(), gitea.dispose()]);
}
