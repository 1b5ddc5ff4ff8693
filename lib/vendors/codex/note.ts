import { open } from 'node:fs/promises';

// Inside a string these would have their quotes escaped, so only Codex's own records match.
const COMPACTION = Buffer.from(',"type":"compacted","payload":');
const NOTE = Buffer.from('"role":"developer","content":[{"type":"input_text","text":"[oct recall]');
const CHUNK_BYTES = 1024 * 1024;

/** Which of the two came last in a rollout; undefined if it holds neither. */
export async function latestInRollout(file: string): Promise<'compaction' | 'note' | undefined> {
  const rollout = await open(file);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES + NOTE.length);
    for (let end = (await rollout.stat()).size; end > 0; end -= CHUNK_BYTES) {
      const { bytesRead } = await rollout.read(buffer, 0, buffer.length, Math.max(0, end - CHUNK_BYTES));
      const chunk = buffer.subarray(0, bytesRead);
      const [compaction, note] = [chunk.lastIndexOf(COMPACTION), chunk.lastIndexOf(NOTE)];
      if (compaction !== note) return compaction > note ? 'compaction' : 'note';
    }
    return undefined;
  } finally {
    await rollout.close();
  }
}
