import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { pack } from "../../src/io/remote/archive.ts";
import { toolSpec } from "../../src/io/tools/catalog.ts";
import { install, installedProgram } from "../../src/io/tools/install.ts";
import { inspectSetup } from "../../src/load/setup.ts";
import { renderOf, runtime } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";
import { tempFolder } from "../support/repository.ts";
import { serveFiles } from "../support/servers.ts";

describe("installing from a release", () => {
  async function release(checksum?: string) {
    const archive = await pack([["linux/tool", Buffer.from("#!/bin/sh\necho hello")]]);
    const server = await serveFiles({
      "/example.com/tool.tar.gz": archive,
      "/example.com/sums": `${checksum ?? hash("sha256", archive)}  tool.tar.gz\n`,
    });
    const spec = {
      ...toolSpec("helmfile", "3.4"),
      name: "tool",
      archive: "https://example.com/tool.tar.gz",
      checksums: "https://example.com/sums",
    };
    return {
      spec,
      requests: server.requests,
      owner: runtime({ SYNCPLAN_TOOLS_DIR: tempFolder(), SYNCPLAN_TOOLS_MIRROR: server.url }),
    };
  }

  it("downloads once, however many ask", async () => {
    const { spec, owner, requests } = await release();
    const [program = ""] = await Promise.all([1, 2, 3].map(() => install(spec, owner)));
    expect([execFileSync(program, { encoding: "utf8" }), requests.length]).toEqual(["hello\n", 2]);
  });

  it("refuses a wrong checksum", async () => {
    const { spec, owner } = await release("0".repeat(64));
    await expect(install(spec, owner)).rejects.toThrow("checksum of tool.tar.gz is wrong");
    expect(installedProgram(spec, owner.toolsDir)).toBeUndefined();
  });
});

describe("finding a tool", () => {
  it("takes one from the PATH only if its major version matches", async () => {
    const folder = tempFolder({ helm: "#!/bin/sh\necho v4.0.1+g1" });
    chmodSync(join(folder, "helm"), 0o755);
    const found = async (argocdVersion: string) =>
      (await inspectSetup({ runtime: runtime({ PATH: folder, SYNCPLAN_TOOLS_DIR: tempFolder() }), argocdVersion }))
        .tools[0]?.found?.version;
    expect([await found("3.4"), await found("3.5.1")]).toEqual([undefined, "v4.0.1"]);
  });

  it("says how to get one that is missing offline", async () => {
    const files = { ...chart("web"), "app.yaml": application("web", source("web")) };
    const render = await renderOf(files, { env: { PATH: tempFolder(), SYNCPLAN_TOOLS_DIR: tempFolder() } });
    expect(render).toMatchObject({ status: "unchecked", reason: expect.stringContaining("doctor --install") });
  });
});
