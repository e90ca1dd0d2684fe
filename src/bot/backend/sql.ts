import type Database from "libsql";
import type { z } from "zod";

type Value = string | number;

export interface Sql {
  run(statement: string, ...values: Value[]): void;
  all<T>(row: z.ZodType<T>, statement: string, ...values: Value[]): T[];
  transaction(work: () => void): void;
}

/** Each statement is prepared once: it holds native memory, which the garbage collector frees late. */
export function sqlOf(database: Database.Database): Sql {
  const statements = new Map<string, Database.Statement<unknown[]>>();
  const prepared = (text: string): Database.Statement<unknown[]> => {
    const statement = statements.get(text) ?? database.prepare(text);
    statements.set(text, statement);
    return statement;
  };
  return {
    run: (statement, ...values) => void prepared(statement).run(values),
    all: (row, statement, ...values) =>
      prepared(statement)
        .all(values)
        .map((each) => row.parse(each)),
    transaction: (work) => void database.transaction(work)(),
  };
}
