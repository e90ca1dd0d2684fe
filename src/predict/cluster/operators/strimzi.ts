import type { Operator } from "./operator.ts";
import { secretMaker } from "./operator.ts";

export const strimzi: Operator = { name: "Strimzi", kinds: [secretMaker("kafka.strimzi.io/KafkaUser")] };
