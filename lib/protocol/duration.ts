const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Parses `90s`, `2h` or `30d` into milliseconds. Returns undefined for other text, and for the ambiguous `1M`. */
export function parseDuration(text: string): number | undefined {
  if (text.trim().endsWith('M')) return undefined;
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  return Object.hasOwn(UNIT_MS, unit) ? Math.round(Number(count) * UNIT_MS[unit]!) : undefined;
}
