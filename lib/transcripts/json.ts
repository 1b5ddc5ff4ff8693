// A transcript is no contract: any field may be missing or of any type. These narrow it and never throw.
export type Json = Readonly<Record<string, unknown>>;

const NO_FIELDS: Json = {};

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Json {
  return isObject(value) ? value : NO_FIELDS;
}

export function asObjects(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(asObject) : [];
}

export function asString(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Both vendors write content as a string or as a list of blocks, of which only some are text. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return asObjects(content)
    .map((block) => asString(block.text) || asString(asObject(block.resource).text))
    .filter(Boolean);
}

export function textOf(content: unknown): string {
  return typeof content === 'string' ? content : textsOf(content).join('\n');
}

/** What lies between the first `<tag>` and the last `</tag>`. */
export function tagged(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : '';
}
