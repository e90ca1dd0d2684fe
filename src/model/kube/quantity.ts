const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANO = 10n ** 9n;
const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/;

/** In billionths, the finest that Kubernetes keeps. Undefined when it is no quantity. */
export function parseQuantity(value: unknown): bigint | undefined {
  const match = typeof value === "string" || typeof value === "number" ? QUANTITY.exec(String(value).trim()) : null;
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", binary = "", decimal = "", exponent = "0"] = match;
  if (!whole && !fraction) return undefined;
  const power = 3 * DECIMAL.indexOf(decimal) + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY.indexOf(binary));
  const scale = 10n ** BigInt(Math.abs(power));
  const nanos = power < 0 ? (digits + scale - 1n) / scale : digits * scale;
  return sign === "-" ? -nanos : nanos;
}

/** As the API server writes it back: `2048Mi` is `2Gi`, and `0.5` is `500m`. */
export function canonicalQuantity(value: unknown): string | undefined {
  const nanos = parseQuantity(value);
  if (nanos === undefined) return undefined;
  if (nanos === 0n) return "0";
  const isBinary = String(value).endsWith("i") && nanos % NANO === 0n;
  const [suffixes, base] = isBinary ? [BINARY, 1024n] : [DECIMAL, 1000n];
  let amount = isBinary ? nanos / NANO : nanos;
  let step = 0;
  while (amount % base === 0n && step < suffixes.length - 1) [amount, step] = [amount / base, step + 1];
  return `${amount}${suffixes[step]}`;
}
