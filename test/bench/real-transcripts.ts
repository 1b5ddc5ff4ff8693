// Brings a folder of real transcripts up to a benchmark's size. A copy gets other ids and later times, so that it
// counts as new. Its text is the same, so a rare word has more hits than it had.
import fs from 'node:fs';
import path from 'node:path';
import { type NativeVendor, NATIVE_VENDORS } from '../support/vendors.js';

export function filesUnder(folder: string) {
  if (!fs.existsSync(folder)) return [];
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}

const transcriptsUnder = (folder: string) => filesUnder(folder).filter((file) => file.endsWith('.jsonl'));

/** Appends them all to one file, as often as it takes. */
export function joinTranscripts(folder: string, file: string, bytes: number) {
  const sources = transcriptsUnder(folder).filter((source) => !path.basename(source).startsWith('agent-'));
  let time = Date.UTC(2026, 11, 1);
  for (let copy = 0; fs.statSync(file).size < bytes; copy++) {
    const text = renumbered(fs.readFileSync(sources[copy % sources.length]!, 'utf8'), copy);
    const dated = text.replace(/"timestamp":"[^"]+"/g, () => `"timestamp":"${new Date((time += 1000)).toISOString()}"`);
    fs.appendFileSync(file, `${dated.trimEnd()}\n`);
  }
}

/** Copies a vendor's share of them into its home, as often as it takes for both vendors' to make `bytes`. */
export function spreadTranscripts(folder: string, vendor: NativeVendor, home: string, bytes: number) {
  const all = NATIVE_VENDORS.flatMap((each) => transcriptsUnder(path.join(folder, each)));
  const copies = Math.round(bytes / all.reduce((sum, file) => sum + fs.statSync(file).size, 0)) || 1;
  for (const source of transcriptsUnder(path.join(folder, vendor))) {
    const text = fs.readFileSync(source, 'utf8');
    for (let copy = 0; copy < copies; copy++) {
      const file = path.join(home, renumbered(path.relative(path.join(folder, vendor), source), copy));
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(
        file,
        renumbered(text, copy).replace(/(?<="timestamp":")\d{4}/g, (year) => String(Number(year) - copy)),
      );
    }
  }
}

function renumbered(text: string, copy: number) {
  return text.replace(/(?<=-[\da-f]{4}-[\da-f]{4}-[\da-f]{8})[\da-f]{4}\b/g, copy.toString(16).padStart(4, '0'));
}
