import type { z } from "zod";
import type { Store } from "./backend.ts";

export const DAY = 24 * 3600;

type VersionedName = `${string}-v${number}`;

export interface StoreTable<T> {
  get(key: string): Promise<T | undefined>;
  set(key: string, value: T): Promise<void>;
  delete(key: string): Promise<void>;
  all(): Promise<T[]>;
}

/** Records of one shape, which expire `seconds` after their last write. The name ends in the shape's version. */
export function table<T>(store: Store, name: VersionedName, schema: z.ZodType<T>, seconds: number): StoreTable<T> {
  const read = (text: string): T => schema.parse(JSON.parse(text));
  return {
    async get(key) {
      const text = await store.get(`${name}/${key}`);
      return text === undefined ? undefined : read(text);
    },
    set: (key, value) => store.set(`${name}/${key}`, JSON.stringify(value), seconds),
    delete: (key) => store.delete(`${name}/${key}`),
    all: async () => (await store.values(`${name}/`)).map(read),
  };
}

/** Several records under one key. Each member is written apart, so jobs that run side by side lose no write. */
export interface MemberTable<T> {
  list(key: string): Promise<T[]>;
  set(key: string, member: string, value: T): Promise<void>;
  delete(key: string, member: string): Promise<void>;
}

export function memberTable<T>(
  store: Store,
  name: VersionedName,
  schema: z.ZodType<T>,
  seconds: number,
): MemberTable<T> {
  return {
    list: async (key) => (await store.members(`${name}/${key}`)).map((text) => schema.parse(JSON.parse(text))),
    set: (key, member, value) => store.setMember(`${name}/${key}`, member, JSON.stringify(value), seconds),
    delete: (key, member) => store.deleteMember(`${name}/${key}`, member),
  };
}
