import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { launchChromium } from "../report/browser.ts";
import { application, source } from "../support/manifests.ts";
import { yaml } from "../support/repository.ts";
import { eventually } from "./access.ts";
import { kube } from "./kube.ts";
import { team } from "./team.ts";

const lab = team({});
const STAGE = ["cart", "mail", "shop", "user"].map((name) => `${name}-stage`);
const NAMES = [...STAGE, "cart-prod"];

const release = (tag) => ({ "web/all.yaml": yaml(m.deployment("web")).replace("web:1.0", `web:${tag}`) });
const tagsOf = (names) =>
  Promise.all(
    names.map(async (name) => {
      const deployment = await kube("GET", `/apis/apps/v1/namespaces/${name}/deployments/web`);
      return m.podSpec(deployment).containers[0].image.split(":").at(-1);
    }),
  );

async function copiedFrom(body, environment) {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ permissions: ["clipboard-read"] });
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("https://reports.example.com/one");
  await page.getByLabel("Environment").selectOption({ label: environment });
  await page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)");
  // The click fails if the filter leaves more than one script.
  await page.locator("#revert").getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  return page.evaluate("navigator.clipboard.readText()");
}

test("the script copied from the filtered page restores an environment's four manual Applications", async () => {
  const syncPolicy = { syncOptions: ["CreateNamespace=true"] };
  const files = (url) => ({
    "apps.yaml": yaml(NAMES.map((name) => application(name, source("web", { repoURL: url }), { syncPolicy }))),
    ...release("1.0"),
  });
  const repository = await lab.deploy("page", files, ["apps.yaml"]);
  const env = { ARGOCD_SERVER: "127.0.0.1:8080", ARGOCD_OPTS: "--plaintext", ARGOCD_AUTH_TOKEN: lab.tokens.admin };
  const syncAll = (revision) =>
    eventually(() => execa("argocd", ["app", "sync", ...NAMES, "--revision", revision], { env }));
  await syncAll("main");

  const pull = await repository.openPull(release("2.0"));
  const cwd = await lab.clone(repository, "page");
  const { stdout } = await lab.syncplan(cwd, ["plan", "--head", `origin/${pull.branch}`, "--format", "html"]);
  const script = await copiedFrom(stdout, "stage");
  await syncAll(await eventually(() => repository.merge(pull.number, "squash")));
  expect(await tagsOf(NAMES)).toEqual(Array(5).fill("2.0"));

  const running = execa("sh", ["-c", script], { cwd, env, reject: false, all: true });
  const { name: head } = await eventually(async () => {
    const pushed = (await repository.api("writer", "GET", "branches")).find(({ name }) => name.startsWith("revert-"));
    return pushed ?? Promise.reject(new Error("no branch yet"));
  });
  const { number } = await repository.api("writer", "POST", "pulls", { title: "Revert", head, base: "main" });
  await eventually(() => repository.merge(number, "squash"));
  const { exitCode, all } = await running;
  expect(exitCode, all).toBe(0);
  expect(await tagsOf(NAMES)).toEqual([...Array(4).fill("1.0"), "2.0"]);
});
