import type { IncomingMessage } from 'node:http';

/** The only place in an HTTP request where a key counts. */
export function bearerKey({ headers }: Pick<IncomingMessage, 'headers'>): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
