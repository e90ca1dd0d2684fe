import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { remove, tempDir } from "./processes.ts";

/** Mounting needs root, which CI has. */
export const canMount = Boolean(process.env.CI) || spawnSync("unshare", ["--mount", "true"]).status === 0;

/** A file system of its own in a temporary folder, which can be filled without harm. */
export class SmallDisk {
  readonly path = tempDir();

  constructor(megabytes = 16) {
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "tmpfs", this.path]);
  }

  fill() {
    spawnSync("dd", ["if=/dev/zero", `of=${join(this.path, "filler")}`, "bs=4096"]);
  }

  free() {
    rmSync(join(this.path, "filler"));
  }

  dispose() {
    execFileSync("umount", ["--lazy", this.path]);
    remove(this.path);
  }
}
