import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import * as z from "zod";
import { UnusableInput } from "../../io/errors.ts";
import type { Backend, Store } from "./backend.ts";
import { PROBE_KEY } from "./backend.ts";
import { localQueue } from "./local-queue.ts";
import { type Sql, sqlOf } from "./sql.ts";

// The exclusive lock keeps a second process out, and the system frees it however this one ends.
const SCHEMA = `
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS jobs (queue TEXT, key TEXT, due REAL, attempts INTEGER, PRIMARY KEY (queue, key));
  CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT, key TEXT, due REAL, body TEXT);
  CREATE INDEX IF NOT EXISTS messages_by_job ON messages (queue, key);
  CREATE TABLE IF NOT EXISTS store (key TEXT PRIMARY KEY, expires REAL, value TEXT);
  CREATE INDEX IF NOT EXISTS store_by_expiry ON store (expires);
`;

export function localBackend(dataDir: string, onError: (error: unknown) => void): Backend {
  const database = open(dataDir);
  const sql = sqlOf(database);
  const store = localStore(sql);
  return {
    store,
    queue: (name) => localQueue(sql, name, onError),
    ping: () => store.set(PROBE_KEY, String(Date.now()), 60),
    onRecovery: () => {},
    close: async () => void database.close(),
  };
}

function open(dataDir: string): Database.Database {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    const database = new Database(join(dataDir, "state-v1.db"), { timeout: 2000 });
    database.exec(SCHEMA);
    return database;
  } catch (error) {
    const reason = /locked/.test(String(error)) ? "another process uses it; several need REDIS_URL" : String(error);
    throw new UnusableInput(`SYNCPLAN_DATA_DIR (${dataDir}): ${reason}`);
  }
}

const row = z.object({ value: z.string() });

function localStore(sql: Sql): Store {
  const select = (where: string, ...values: string[]): string[] =>
    sql
      .all(row, `SELECT value FROM store WHERE ${where} AND expires > ?`, ...values, Date.now())
      .map(({ value }) => value);
  const store: Store = {
    get: async (key) => select("key = ?", key)[0],
    values: async (prefix) => select("key >= ? AND key < ?", prefix, `${prefix}\u{10FFFF}`),
    delete: async (key) => sql.run("DELETE FROM store WHERE key = ?", key),
    async set(key, value, seconds) {
      sql.run("DELETE FROM store WHERE expires <= ?", Date.now());
      sql.run("REPLACE INTO store VALUES (?, ?, ?)", key, Date.now() + seconds * 1000, value);
    },
    setMember: (key, member, value, seconds) => store.set(`${key}/${member}`, value, seconds),
    deleteMember: (key, member) => store.delete(`${key}/${member}`),
    members: (key) => store.values(`${key}/`),
  };
  return store;
}
