import { readFile, stat } from "node:fs/promises";
import type { JsonObject } from "../../model/json.ts";
import { isObject } from "../../model/json.ts";
import { decodeText } from "../../model/kube/yaml.ts";
import { keyOf } from "../../util/hash.ts";
import type { Cache } from "../disk/cache.ts";
import { attempt, UnusableInput } from "../errors.ts";
import { withoutPassword } from "../git/url.ts";
import type { Credential, RuntimeSettings } from "../settings/settings.ts";
import { credentialFor, loginOf } from "./credentials.ts";
import { withHttpFor } from "./deadline.ts";
import { type Http, parseUrl } from "./http.ts";

const PUBLIC_CATALOGUE = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main";
const LAYOUT = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json";
const MOST_MILLISECONDS = 5000;
const FRESH_MILLISECONDS = 7 * 24 * 3600 * 1000;
/** It becomes part of a path, and comes from the pull request. */
const SAFE_NAME = /^[a-z0-9][a-z0-9.-]*\/v[a-z0-9]+\/[a-z0-9]+$/i;

export interface Catalogued {
  /** By `group/version/Kind`. */
  schemas: Map<string, JsonObject>;
  /** The files that hold no schema. */
  unreadable: string[];
}

const isUrl = (location: string): boolean => /^https?:/.test(location);

/** Fills in a location as kubeconform does. */
function placeOf(location: string, type: string): string {
  const [group = "", version = "", kind = ""] = type.toLowerCase().split("/");
  const fields: Record<string, string> = {
    Group: group,
    ResourceKind: kind,
    ResourceAPIVersion: version,
    KindSuffix: `-${group.split(".")[0]}-${version}`,
  };
  const template = location.includes("{{") ? location : `${location.replace(/\/$/, "")}/${LAYOUT}`;
  return template.replace(/\{\{\.(\w+)\}\}/g, (_, field) =>
    Object.hasOwn(fields, field) ? (fields[field] ?? "") : "",
  );
}

/**
 * A schema's text, or "" if the catalogue has none. Both are cached, and a stale entry serves while the server is down.
 */
async function download(url: string, http: Http, credentials: Credential[], cache: Cache): Promise<string> {
  const key = keyOf("schema", url);
  const [, time, kept] = /^(\d+)\n(.*)$/s.exec(cache.get(key)?.toString() ?? "") ?? [];
  if (kept !== undefined && Date.now() - Number(time) < FRESH_MILLISECONDS) return kept;
  const reply = await attempt(http.get(url, { ...loginOf(credentialFor(credentials, url)), once: true }));
  if (reply instanceof Error || ![200, 404].includes(reply.status)) return kept ?? "";
  const text = reply.status === 200 ? decodeText(reply.body) : "";
  cache.put(key, `${Date.now()}\n${text}`);
  return text;
}

function schemaIn(text: string): JsonObject | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return isObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** Allows downloads from the hosts in `SYNCPLAN_SCHEMAS`, private ones too: the operator chose them. */
function allowing(runtime: RuntimeSettings): RuntimeSettings {
  const hosts = (runtime.schemas ?? []).filter(isUrl).map((location) => parseUrl(location).host);
  const { allowedSources, privateHosts } = runtime;
  return {
    ...runtime,
    privateHosts: [...privateHosts, ...hosts],
    allowedSources: allowedSources.length ? [...allowedSources, ...hosts] : [],
  };
}

/** The schema of each `group/version/Kind`, from the first location that has one. Throws `UnusableInput`. */
export async function lookUpSchemas(
  types: string[],
  { runtime, signal }: { runtime: RuntimeSettings; signal?: AbortSignal },
  cache: Cache,
): Promise<Catalogued> {
  const locations = runtime.schemas ?? [PUBLIC_CATALOGUE];
  for (const folder of locations.filter((one) => !isUrl(one) && !one.includes("{{"))) {
    const found = await stat(folder).catch(() => undefined);
    if (!found?.isDirectory()) throw new UnusableInput(`SYNCPLAN_SCHEMAS: ${folder} is not a folder`);
  }
  const schemas = new Map<string, JsonObject>();
  const unreadable: string[] = [];
  await withHttpFor(MOST_MILLISECONDS, { runtime: allowing(runtime), signal }, (http, credentials) =>
    Promise.all(
      types
        .filter((type) => SAFE_NAME.test(type))
        .map(async (type) => {
          for (const place of locations.map((location) => placeOf(location, type))) {
            const text = await (isUrl(place)
              ? download(place, http, credentials, cache)
              : readFile(place).then(decodeText, () => ""));
            const schema = schemaIn(text);
            if (schema) return void schemas.set(type, schema);
            if (text.trim()) unreadable.push(withoutPassword(place));
          }
        }),
    ),
  );
  return { schemas: new Map(schemas), unreadable: unreadable.toSorted() };
}
