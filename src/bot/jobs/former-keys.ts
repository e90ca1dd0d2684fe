import { unique, uniqueBy } from "../../util/group.ts";
import type { MemberTable, StoreTable } from "../backend/table.ts";
import type { Repository } from "../core/events.ts";
import { repositoryKey } from "../core/events.ts";
// Releases up to 0.2.0 had a repository's name in every key. These tables fall back on such records, which then expire.

/**
 * Gives the keys under which earlier releases may have stored a record, starting with the repository's present name.
 */
export type FormerKeys = (key: string) => Promise<string[]>;

/** `former` has a record for each name that a repository was seen under. */
export function formerKeysIn(current: StoreTable<Repository>, former: StoreTable<Repository>): FormerKeys {
  let known: Repository[] | undefined;
  return async (key) => {
    const [, own = "", rest = ""] = /^([^/]+\/\d+)(.*)$/s.exec(key) ?? [];
    if (own.endsWith("/0")) return [key];
    // Nothing writes to it any more.
    known ??= await former.all();
    const records = [(await current.get(own)) ?? [], known.filter((one) => repositoryKey(one) === own)].flat();
    return unique(records.map(({ name }) => `${own}/${name}${rest}`));
  };
}

/** `earlier` are the same table's earlier versions, the newest first. `combine` joins the records of several names. */
export function withFormerKeys<T>(
  current: StoreTable<T>,
  earlier: StoreTable<T>[],
  formerKeys: FormerKeys,
  combine: (first: T, other: T) => T = (first) => first,
): StoreTable<T> {
  async function formerRecord(key: string): Promise<T | undefined> {
    for (const version of earlier) {
      const record = await version.get(key);
      if (record !== undefined) return record;
    }
    return undefined;
  }
  return {
    set: current.set,
    async get(key) {
      const record = await current.get(key);
      if (record !== undefined) return record;
      const found = await Promise.all((await formerKeys(key)).map(formerRecord));
      const [first, ...others] = found.filter((one) => one !== undefined);
      return first === undefined ? undefined : others.reduce<T>(combine, first);
    },
    async delete(key) {
      for (const former of await formerKeys(key)) await Promise.all(earlier.map((version) => version.delete(former)));
      await current.delete(key);
    },
    all: async () => (await Promise.all([...earlier, current].map((version) => version.all()))).flat(),
  };
}

/** As `withFormerKeys`, for a table of members. A new record hides an old one for which `memberOf` gives the same. */
export function membersWithFormerKeys<T>(
  current: MemberTable<T>,
  earlier: MemberTable<T>,
  formerKeys: FormerKeys,
  memberOf: (record: T) => number,
): MemberTable<T> {
  return {
    set: current.set,
    async list(key) {
      const lists = await Promise.all([...(await formerKeys(key)).map(earlier.list), current.list(key)]);
      return uniqueBy(lists.flat(), (record) => String(memberOf(record)));
    },
    async delete(key, member) {
      for (const former of await formerKeys(key)) await earlier.delete(former, member);
      await current.delete(key, member);
    },
  };
}
