import { type Operator, readOperator } from "../load/operator.ts";

export interface RepositoryOptions {
  repo: string;
  config?: string;
  offline?: boolean;
}

export function operatorFor({ offline }: RepositoryOptions): Operator {
  const operator = readOperator(process.env);
  return { ...operator, offline: offline ?? operator.offline };
}
