import { Redis } from "ioredis";
import type { Backend, Store } from "./backend.ts";
import { PROBE_KEY } from "./backend.ts";
import { PREFIX, redisQueue } from "./redis-queue.ts";

export function redisBackend(url: string, onError: (error: Error) => void): Backend {
  const clients: Redis[] = [];
  const closers: (() => Promise<void>)[] = [];
  const connect = (commandTimeout?: number): Redis => {
    const client = new Redis(url, { maxRetriesPerRequest: null, commandTimeout });
    clients.push(client.on("error", onError));
    return client;
  };
  // A forge waits ten seconds for its answer, and must learn by then that the event was not stored.
  const redis = connect(5000);
  const store = redisStore(redis);
  return {
    store,
    queue(name) {
      const queue = redisQueue({ name, redis, connect, onError });
      closers.push(queue.close);
      return queue;
    },
    async ping() {
      // Fail at once: a write would wait for the connection for longer than a readiness probe waits for us.
      if (redis.status === "reconnecting") throw new Error("Redis is out of reach");
      await store.set(PROBE_KEY, String(Date.now()), 60);
    },
    onRecovery: (listener) => void redis.once("close", () => redis.on("ready", listener)),
    async close() {
      await Promise.all(closers.map((close) => close()));
      for (const client of clients) client.disconnect();
    },
  };
}

function redisStore(redis: Redis): Store {
  const named = (key: string): string => `${PREFIX}:store:${key}`;
  return {
    get: async (key) => (await redis.get(named(key))) ?? undefined,
    set: async (key, value, seconds) => void (await redis.set(named(key), value, "PX", Math.ceil(seconds * 1000))),
    delete: async (key) => void (await redis.del(named(key))),
    async setMember(key, member, value, seconds) {
      await Promise.all([redis.hset(named(key), member, value), redis.pexpire(named(key), Math.ceil(seconds * 1000))]);
    },
    deleteMember: async (key, member) => void (await redis.hdel(named(key), member)),
    members: (key) => redis.hvals(named(key)),
    async values(prefix) {
      const match = `${named(prefix).replace(/[*?[\]\\]/g, "\\$&")}*`;
      const keys = new Set<string>((await redis.scanStream({ match, count: 1000 }).toArray()).flat());
      return keys.size === 0 ? [] : (await redis.mget([...keys])).filter((value) => value !== null);
    },
  };
}
