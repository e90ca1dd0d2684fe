import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import * as z from "zod";
import type { Store } from "./backend.ts";
import { table } from "./table.ts";

export interface Reports {
  save(token: string, html: string): Promise<void>;
  read(token: string): Promise<Buffer | undefined>;
  /** Removes the oldest until the rest fit. */
  trim(): Promise<void>;
}

export function newReportToken(): string {
  return randomBytes(24).toString("base64url");
}

export function reportStore(store: Store, seconds: number, maxBytes: number): Reports {
  const pages = table(store, "report-v1", z.string(), seconds);
  const sizes = table(
    store,
    "report-size-v1",
    z.object({ token: z.string(), bytes: z.number(), at: z.number() }),
    seconds,
  );
  return {
    async save(token, html) {
      const page = (await promisify(gzip)(html)).toString("base64");
      await sizes.set(token, { token, bytes: page.length, at: Date.now() });
      await pages.set(token, page);
    },
    async read(token) {
      const page = await pages.get(token);
      return page === undefined ? undefined : promisify(gunzip)(Buffer.from(page, "base64"));
    },
    async trim() {
      let total = 0;
      for (const { token, bytes } of (await sizes.all()).sort((a, b) => b.at - a.at)) {
        total += bytes;
        if (total <= maxBytes) continue;
        await pages.delete(token);
        await sizes.delete(token);
      }
    },
  };
}
