import path from 'node:path';
import { isImage } from './media-type.js';

/** File systems take 255 bytes. The rest is room for an image's extension. */
const NAME_BYTES = 240;
const EXTENSION_CHARACTERS = 16;
/** What could forge a line of a message, drive a terminal or disguise an extension. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** A Mac screenshot's name has a narrow no-break space, which an agent would type back as an ordinary one. */
const SPACES = /\p{Zs}/gu;
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;
const IMAGE_EXTENSION = /\.(png|jpe?g|gif|webp|bmp|tiff?|avif|hei[cf])$/i;

/** As much of a sender's name for a file as is safe for one entry of a folder and for one line of text. */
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

/** An agent's tools go by the extension to tell that a file is an image. */
export function nameOnDisk(name: string, mediaType: string): string {
  return isImage(mediaType) && !IMAGE_EXTENSION.test(name) ? `${name}.${path.basename(mediaType)}` : name;
}
