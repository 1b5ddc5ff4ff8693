import { ERRORS, OctError, toErrorRecord, type ErrorRecord } from '../../lib/protocol/errors.js';
import { RateLimitError } from '../rate-limiter.js';

interface ErrorResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export function errorResponse(error: unknown): ErrorResponse {
  const record = recordOf(error);
  const { status } = ERRORS[record.code];
  const headers = {
    'content-type': 'application/json; charset=utf-8',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    ...(status === 503 && { 'retry-after': String(error instanceof RateLimitError ? error.seconds : 1) }),
  };
  return { status, headers, body: JSON.stringify({ error: record }) };
}

/** Maps the HTTP status of fastify's own errors to oct's error codes. */
function recordOf(error: unknown): ErrorRecord {
  const record = toErrorRecord(error);
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  if (error instanceof OctError || status >= 500) return record;
  if (status === 415)
    return { code: 'invalid', message: 'The body must be JSON; send "Content-Type: application/json".' };
  return { code: status === 413 ? 'too_large' : 'invalid', message: record.message };
}
