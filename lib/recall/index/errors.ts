import { OctError } from '../../protocol/errors.js';

/** The index or its transcript changed under a search, which can be begun again. */
export class IndexLost extends OctError {
  constructor() {
    super('failed', "A transcript or oct's cache keeps being rewritten; search again.");
  }
}

/** A file could not be read. The search goes on without it. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && 'syscall' in error;
}
