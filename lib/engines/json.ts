// A vendor's JSON is `unknown`. These narrow it, and turn a value of the wrong shape into an empty one.

export type Fields = Readonly<Record<string, unknown>>;

export function fields(value: unknown): Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objects(value: unknown): Fields[] {
  return list(value).map(fields);
}

export function string(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function count(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The sentence in an API's error body, or the body itself if it holds none. */
export function apiErrorMessage(body: string): string {
  const { error, message } = fields(parseJson(body));
  return string(fields(error).message) || string(error) || string(message) || body.trim();
}
