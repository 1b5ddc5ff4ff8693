const KiB = 1024;
const MiB = 1024 * KiB;
const GiB = 1024 * MiB;

/** What a client may send. docs/reliability.md lists these for users. */
export const LIMITS = {
  frameBytes: 16 * MiB,
  /** The same for any key but the owner's. An agent's longest request is a question with all its options. */
  agentFrameBytes: 1 * MiB,
  messageBytes: 2 * MiB,
  /** A status update, a question, an answer, a focus, or all of a session's pins together. */
  noteCharacters: 8000,
  nameCharacters: 100,
  idCharacters: 200,
  sessions: 100_000,
  /** Each may be a vendor's process. */
  workingSessions: 100,
  queuedTurns: 1000,
  /** For one session, and as many for browsers. */
  keys: 1000,
  requestsInFlight: 256,
  /** At the socket, and as many again at the port. */
  connections: 2000,
  /** What a WebSocket may send before it has shown a key. */
  helloBytes: 64 * KiB,
  configBytes: 1 * MiB,
  historyPage: 1000,
  attachments: 10,
  attachmentBytes: 10 * MiB,
  secretBytes: 64 * KiB,
  /** Of all values, past ones too, since each stays masked. */
  secrets: 10_000,
  allSecretBytes: 16 * MiB,
  queryTerms: 8,
  queryCharacters: 200,
  hits: 50,
  hitCharacters: 20_000,
} as const;

/** How often. Each is there to slow a program that is stuck in a loop, and lies far above any real use. */
export const RATES = {
  requests: { most: 1_000_000, per: 'minute', what: 'requests' },
  messages: { most: 10_000, per: 'hour', what: 'messages' },
  statuses: { most: 10_000, per: 'hour', what: 'status updates' },
  questions: { most: 600, per: 'hour', what: 'questions' },
  compactions: { most: 10_000, per: 'hour', what: 'compactions' },
  sessions: { most: 10_000, per: 'hour', what: 'new sessions' },
  credentials: { most: 1000, per: 'hour', what: 'new keys, sign-in links and secrets' },
  files: { most: 10_000, per: 'hour', what: 'uploaded files' },
  bytes: { most: 5 * GiB, per: 'hour', what: 'bytes of messages and files' },
  notifications: { most: 60, per: 'minute', what: 'notifications' },
  wrongKeys: { most: 600, per: 'minute', what: 'wrong keys and sign-in codes' },
  refusedSearches: { most: 1000, per: 'hour', what: 'refused searches' },
} as const;
