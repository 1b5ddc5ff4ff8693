import path from 'node:path';
import { isImage } from './media-type.js';

/** File systems allow 255 bytes. The remainder leaves room to add an image extension. */
const NAME_BYTES = 240;
const EXTENSION_CHARACTERS = 16;
/** Characters that could add a line to a message, control a terminal or disguise an extension. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** A Mac screenshot's name has a narrow no-break space, which an agent would type back as an ordinary one. */
const SPACES = /\p{Zs}/gu;
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;
const IMAGE_EXTENSION = /\.(png|jpe?g|gif|webp|bmp|tiff?|avif|hei[cf])$/i;

/** Cleans an uploaded file's name so that it is safe as a file name and within a line of text. */
export function safeName(given: string): string {
  const name = given
    .split(/[/\\]/)
    .at(-1)!
    .replace(UNSAFE, '_')
    .replace(SPACES, ' ')
    .replace(INVISIBLE, '')
    .normalize()
    .trim();
  if (/^(\.{0,2}|\.git)$/i.test(name)) return 'attachment';
  const extension = path.extname(name).length <= EXTENSION_CHARACTERS ? path.extname(name) : '';
  const stem = name.slice(0, name.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(NAME_BYTES - Buffer.byteLength(extension)));
  return (stem.slice(0, read) + extension).trimEnd();
}

/** Adds an extension to an image that lacks one, because agents' tools recognise images by extension. */
export function nameOnDisk(name: string, mediaType: string): string {
  return isImage(mediaType) && !IMAGE_EXTENSION.test(name) ? `${name}.${path.basename(mediaType)}` : name;
}
