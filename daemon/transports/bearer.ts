import type { IncomingMessage } from 'node:http';

/** A key is accepted only in the Authorization header, never in the URL or a cookie. */
export function bearerKey({ headers }: Pick<IncomingMessage, 'headers'>): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
