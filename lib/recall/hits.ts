import type { Hit } from '../protocol/recall.js';
import type { Scrubber } from '../secrets/scrubber.js';
import { headOf, type Transcript } from '../transcripts/catalog.js';
import { readTitle, shortTitle } from '../transcripts/title.js';
import { idOf } from './hit-id.js';
import type { Scrubbed } from './match.js';
import type { Shelf, Volume } from './shelf.js';
import type { Found } from './walk.js';

interface Label {
  cwd: string;
  title?: string;
}

const labels = new WeakMap<Transcript, { stamp: string; scrubber: Scrubber; label: Label }>();

export function hitOf(shelf: Shelf, found: Found, { call, tool }: Scrubbed, text: string, scrubber: Scrubber): Hit {
  const { volume, passage } = found;
  const { session, transcript, helper } = volume.source;
  const { cwd, title } = labelOf(shelf, volume, scrubber);
  return {
    id: idOf(passage),
    session,
    cwd,
    title,
    engine: transcript.vendor,
    time: new Date(passage.time).toISOString(),
    kind: passage.kind,
    helper: helper || passage.helper !== undefined,
    compacted: shelf.isCompacted(volume, passage),
    tool: tool?.toWellFormed(),
    call: call?.toWellFormed(),
    failed: passage.failed,
    text: text.toWellFormed(),
  };
}

function labelOf({ library }: Shelf, { source: { root } }: Volume, scrubber: Scrubber): Label {
  const { stamp } = library.indexOf(root);
  const known = labels.get(root);
  if (known?.stamp === stamp && known.scrubber === scrubber) return known.label;
  const scrub = (text: string): string => scrubber.scrub(text).toWellFormed();
  const label = { cwd: scrub(headOf(root)?.cwd ?? ''), title: shortTitle(readTitle(root), scrub) || undefined };
  labels.set(root, { stamp, scrubber, label });
  return label;
}
