import type { z } from "zod";
import type { Store } from "./backend.ts";

export const DAY = 24 * 3600;

export interface Table<T> {
  get(key: string): Promise<T | undefined>;
  set(key: string, value: T): Promise<void>;
  delete(key: string): Promise<void>;
  all(): Promise<T[]>;
}

/** Records of one shape, which expire `seconds` after their last write. The name ends in the shape's version. */
export function table<T>(store: Store, name: `${string}-v${number}`, schema: z.ZodType<T>, seconds: number): Table<T> {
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
