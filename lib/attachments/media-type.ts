import { isUtf8 } from 'node:buffer';

/** Matched against the start of a file, read as Latin-1. */
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG\r\n\x1a\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^BM.{13}\0\0\0/s, 'image/bmp'],
  [/^(II\*\0|MM\0\*)/, 'image/tiff'],
  [/^\0\0..ftypavi[fs]/s, 'image/avif'],
  [/^\0\0..ftyp(hei[cx]|mif1)/s, 'image/heic'],
  [/^%PDF-/, 'application/pdf'],
  [/^PK\x03\x04/, 'application/zip'],
  [/^\x1f\x8b\x08/, 'application/gzip'],
];

/** Detects a file's type from its bytes. HTML and SVG count as plain text, so that no browser runs their scripts. */
export function mediaTypeOf(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  const signed = SIGNATURES.find(([signature]) => signature.test(start));
  return signed?.[1] ?? (isUtf8(bytes) && !bytes.includes(0) ? 'text/plain' : 'application/octet-stream');
}

export function isImage(mediaType: string): boolean {
  return mediaType.startsWith('image/');
}
