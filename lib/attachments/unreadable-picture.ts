import type { Attachment } from '../protocol/sessions.js';

/** The picture formats that the agents' models take. */
const READABLE = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

/** A warning for an image in a format that agents cannot view. Undefined for any other file. */
export function unreadablePictureWarning({
  name,
  mimeType,
}: Pick<Attachment, 'name' | 'mimeType'>): string | undefined {
  const [kind, format = ''] = mimeType.split('/');
  if (kind !== 'image' || READABLE.has(mimeType)) return undefined;
  return `The agent cannot view "${name}", because its format is ${format.toUpperCase()}. Convert it to PNG or JPEG.`;
}
