const KiB = 1024;
const MiB = 1024 * KiB;

/** What a client may send. docs/reliability.md lists these for users. */
export const LIMITS = {
  frameBytes: 16 * MiB,
  messageBytes: 2 * MiB,
  /** A status update, a question, an answer, a focus, or all of a session's pins together. */
  noteCharacters: 8000,
  nameCharacters: 100,
  idCharacters: 200,
  queuedTurns: 1000,
  requestsInFlight: 256,
  /** At the socket, and as many again at the port. */
  connections: 2000,
  historyPage: 1000,
  attachments: 10,
  attachmentBytes: 10 * MiB,
  uploadChunkBytes: 256 * KiB,
  secretBytes: 64 * KiB,
  queryTerms: 8,
  queryCharacters: 200,
  hits: 50,
  hitCharacters: 20_000,
} as const;
