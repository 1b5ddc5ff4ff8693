import { createReadStream } from 'node:fs';
import { messageOf, OctError } from '../../protocol/errors.js';
import { asObject, parseJson } from '../../protocol/json.js';

/** All of stdin, refused as soon as it passes `limit` bytes. */
export function readStdinText(limit: number, what: string): Promise<string> {
  return readText('-', limit, what);
}

/** A stray byte of another encoding, as in a diff of an old file, becomes U+FFFD. Binary and UTF-16 are refused. */
export async function readText(file: string, limit: number, what: string): Promise<string> {
  const bytes = await readBytes(file, limit, what);
  if (bytes.includes(0)) throw new OctError('invalid', `${what} holds NUL bytes, so it is not UTF-8 text; convert it.`);
  return new TextDecoder().decode(bytes);
}

async function readBytes(file: string, limit: number, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > limit) break;
    }
  } catch (error) {
    throw new OctError('invalid', `${what} cannot be read (${messageOf(error)}).`);
  }
  if (size > limit) throw new OctError('too_large', `${what} may be at most ${limit} bytes; give less.`);
  return Buffer.concat(chunks);
}

/** The first of `keys` that each NDJSON record in `text` has. A line that is not a record stands for itself. */
export function valuesOf(text: string, keys: string[], source: string): string[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const line = written.trim();
    if (!line.startsWith('{')) return line === '' ? [] : [line];
    const record = asObject(parseJson(line));
    const value = keys.map((key) => record[key]).find((found) => found !== undefined);
    if (typeof value === 'string') return [value];
    throw new OctError(
      'invalid',
      `Line ${index + 1} of ${source} is not a JSON record with "${keys.join('" or "')}"; give one a line.`,
    );
  });
}
