import { hash, randomUUID } from "node:crypto";
import {
  closeSync,
  fstatSync,
  futimesSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { keyOf } from "../../util/hash.ts";
import { trim } from "./trim.ts";

/** Raise it whenever the same key would come to mean something else. */
const FORMAT = 1;
const CHECKSUM_BYTES = 32;
const TOUCH_AFTER_MS = 600_000;

/**
 * Values on disk, shared between processes. A damaged entry is a miss, and a folder that cannot be written only costs
 * time. Entries are small and local, so synchronous calls are several times quicker than the thread pool.
 */
export class Cache {
  readonly #folder: string;
  readonly #scope: string;
  #written = false;

  /** Entries of different scopes never meet. */
  constructor(cacheDir: string, scope: string) {
    this.#folder = join(cacheDir, "entries");
    this.#scope = scope;
  }

  get(key: string): Buffer | undefined {
    let file: number | undefined;
    try {
      file = openSync(this.#path(key), "r");
      const stored = readFileSync(file);
      const content = stored.subarray(CHECKSUM_BYTES);
      if (!hash("sha256", content, "buffer").equals(stored.subarray(0, CHECKSUM_BYTES))) return undefined;
      if (Date.now() - fstatSync(file).mtimeMs > TOUCH_AFTER_MS) futimesSync(file, new Date(), new Date());
      return content;
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  put(key: string, value: Buffer | string): void {
    const content = typeof value === "string" ? Buffer.from(value) : value;
    const draft = join(this.#folder, `${randomUUID()}.draft`);
    try {
      if (!this.#written) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      this.#written = true;
      writeFileSync(draft, Buffer.concat([hash("sha256", content, "buffer"), content]));
      renameSync(draft, this.#path(key));
    } catch {
      // A full or read-only disk must not fail the plan.
    }
  }

  async through(key: string, compute: () => Promise<Buffer>): Promise<Buffer> {
    const cached = this.get(key);
    if (cached) return cached;
    const value = await compute();
    this.put(key, value);
    return value;
  }

  async trim(maxBytes: number): Promise<void> {
    if (this.#written) await trim(this.#folder, maxBytes, 0).catch(() => {});
  }

  #path(key: string): string {
    return join(this.#folder, keyOf(FORMAT, this.#scope, key));
  }
}
