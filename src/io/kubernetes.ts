import { readFile } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { type KubernetesApi, minorOf } from "../model/kube/api.ts";
import { ContentMemo } from "../util/content-memo.ts";
import { assetPath } from "./assets.ts";

const OLDEST = 29;
const NEWEST = 37;

/** The files are ours, written by `test/lab/snapshot-api.ts` from real API servers, or by `derive-api.ts` beside it. */
export function loadKubernetesApi(version: string, memo = new ContentMemo()): Promise<KubernetesApi> {
  const minor = Math.min(Math.max(minorOf(version) || NEWEST, OLDEST), NEWEST);
  return memo.read("kubernetes", String(minor), async () => {
    const packed = await readFile(assetPath("data/kubernetes", `1.${minor}.json.gz`));
    return JSON.parse(gunzipSync(packed).toString());
  });
}
