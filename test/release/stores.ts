// The pull requests behind the stored state of a release, and how that state is saved and put back.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { Redis } from "ioredis";
import Database from "libsql";
import type { ForgeDouble } from "../bot/support/double.ts";
import { changes, gitops } from "../bot/support/gitops.ts";

/** The double's address differs from run to run, and commit ids must not. So the manifests name this one. */
export const ALIAS = "https://git.example.com/acme/gitops.git";

/** The same commits and ids on every call. */
export function openPulls(forge: ForgeDouble) {
  const project = forge.addProject(() => ({ ...gitops(ALIAS), ".syncplan.yaml": `aliases: [${ALIAS}]\n` }));
  const pulls = {
    accepted: forge.openPull(project, changes.deleteClaim("uploads")),
    partlyAccepted: forge.openPull(project, changes.deleteClaim("uploads")),
    acceptedUnrendered: forge.openPull(project, changes.brokenTemplate),
    waitingAcceptance: forge.openPull(project, changes.deleteClaim("archive")),
    waiting: forge.openPull(project, changes.release("1.1.0")),
  };
  return { ...pulls, pushSecondError: () => forge.push(pulls.partlyAccepted, changes.deleteClaim("archive")) };
}

export function saveForge(forge) {
  const { url, runs, pipelines, projects } = forge;
  return { url, runs, pipelines, comments: projects[0].pulls.map(({ comments }) => comments), nextId: forge.nextId() };
}

export function restoreForge(forge, saved) {
  forge.runs?.push(...saved.runs);
  forge.pipelines?.push(...saved.pipelines);
  for (const [index, pull] of forge.projects[0].pulls.entries()) pull.comments = saved.comments[index];
  while (forge.nextId() < saved.nextId);
}

type Addresses = [stored: string, today: string][];

const readdressed = (text: string, addresses: Addresses) =>
  addresses.reduce((result, [stored, today]) => result.replaceAll(`${stored}/`, `${today}/`), text);

/** The database file as the service left it. */
export function saveLocal(dataDir: string, file: string) {
  const database = new Database(join(dataDir, "state-v1.db"));
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  writeFileSync(file, gzipSync(readFileSync(join(dataDir, "state-v1.db"))));
}

/** Only two things are changed: nothing has expired, and the forges have today's addresses. */
export function restoreLocal(file: string, dataDir: string, addresses: Addresses) {
  mkdirSync(dataDir, { recursive: true });
  writeFileSync(join(dataDir, "state-v1.db"), gunzipSync(readFileSync(file)));
  const database = new Database(join(dataDir, "state-v1.db"));
  database.exec(`PRAGMA journal_mode = DELETE; UPDATE store SET expires = ${Date.now() + 3_600_000}`);
  for (const [stored, today] of addresses) {
    database.exec(`UPDATE store SET value = replace(value, '${stored}/', '${today}/')`);
    database.exec(`UPDATE messages SET body = replace(body, '${stored}/', '${today}/')`);
  }
  database.close();
}

/** For each type of key: the command that reads it whole, and the one that writes that back. */
const REDIS_TYPES = {
  string: { read: ["GET"], write: (value) => ["SET", value] },
  list: { read: ["LRANGE", 0, -1], write: (items) => ["RPUSH", ...items] },
  set: { read: ["SMEMBERS"], write: (items) => ["SADD", ...items] },
  hash: {
    read: ["HGETALL"],
    write: (fields) => ["HSET", ...(Array.isArray(fields) ? fields : Object.entries(fields).flat())],
  },
  zset: { read: ["ZRANGE", 0, -1, "WITHSCORES"], write: (items) => ["ZADD", ...items.flat().toReversed()] },
};

/** As commands, since a Redis cannot open the snapshot of a newer one. BullMQ's streams are only a log of events. */
export async function saveRedis(url: string, file: string) {
  const redis = new Redis(url);
  const commands = [];
  for (const key of (await redis.keys("*")).sort()) {
    const type = REDIS_TYPES[await redis.type(key)];
    if (!type) continue;
    const [verb, ...values] = type.write(await redis.call(type.read[0], key, ...type.read.slice(1)));
    commands.push([verb, key, ...values]);
  }
  redis.disconnect();
  writeFileSync(file, gzipSync(JSON.stringify(commands)));
}

export async function restoreRedis(file: string, url: string, addresses: Addresses) {
  const redis = new Redis(url);
  const commands = JSON.parse(readdressed(gunzipSync(readFileSync(file)).toString(), addresses));
  for (const [verb, ...args] of commands) await redis.call(verb, ...args);
  redis.disconnect();
}
