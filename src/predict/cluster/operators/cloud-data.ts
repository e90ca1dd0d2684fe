import type { GroupKind } from "../../../model/kube/ref.ts";

/** The cloud services that store data, as the first label of an API group. */
const SERVICES =
  `alloydb backup bigquery bigtable cache cosmosdb database dbformariadb dbformysql dbforpostgresql docdb documentdb
  dynamodb ecr efs elasticache elasticsearch filestore firestore fsx kafka keyvault kinesis kms memorydb mssql mysql neptune
  opensearch opensearchservice postgresql pubsub rds redis redshift s3 secretmanager secretsmanager spanner sql sqs storage`.split(
    /\s+/,
  );
const STORE =
  /((?<!Cluster)Instance|Cluster|Database|Dataset|Table|Bucket|Account|Container|Server|Domain|FileSystem|Repository|Key|Secret|Vault|ReplicationGroup|Cache|Redis|Queue|Stream|Topic)$/;
const DISK = /^(EBSVolume|Volume|Disk|ManagedDisk|ComputeDisk)$/;

/** What deleting a cloud resource destroys. A role, a rule or a parameter group holds no data, and a revert restores it. */
export function cloudDataOf({ group, kind }: GroupKind): string | undefined {
  const holdsData = DISK.test(kind) || (SERVICES.includes(group.split(".")[0] ?? "") && STORE.test(kind));
  return holdsData ? "the real resource outside the cluster and all its data" : undefined;
}
