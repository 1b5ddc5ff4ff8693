import { OctError, type ErrorRecord } from '../../lib/protocol/errors.js';

export function unreachable(): OctError {
  return new OctError('no_daemon', 'The daemon cannot be reached; check that it runs, and try again.');
}

/** Builds the error for a failed response. The body may come from a proxy and not from the daemon. */
export function refusal(status: number, body: unknown): OctError {
  const error = (body as { error?: Partial<ErrorRecord> } | null)?.error;
  const fallback =
    status === 413
      ? 'A proxy in front of oct refused a file this large; raise its limit.'
      : `The request failed with status ${status}.`;
  return new OctError(error?.code ?? 'failed', error?.message ?? fallback);
}

export function get(path: string, key: string, signal?: AbortSignal): Promise<Response> {
  return checked(fetch(path, { headers: { authorization: `Bearer ${key}` }, signal }));
}

export function post(path: string, { key, body = {} }: { key?: string; body?: object }): Promise<Response> {
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  return checked(fetch(path, { method: 'POST', headers, body: JSON.stringify(body) }));
}

async function checked(request: Promise<Response>): Promise<Response> {
  const response = await request.catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}
