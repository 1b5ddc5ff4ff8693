import type { Approval, ChatEntry, Compaction, Message, Saved, TokenUsage, Turn, Usage } from './events.js';
import type { SearchRequest, SearchResult, ShowRequest, ShowResult } from './recall.js';
import type {
  Attachment,
  AuditRecord,
  DetachedProcess,
  EngineSummary,
  Environment,
  Session,
  SessionSettings,
  VendorConversation,
  VendorHomes,
} from './sessions.js';

/** Which oct this is. `compiled` tells apart two builds of one version. */
export interface Build {
  version: string;
  compiled: number;
}

/** Where a command runs. It holds for every request of its connection. */
export interface Caller {
  cwd?: string;
  homes?: VendorHomes;
}

interface DaemonStatus extends Build {
  pid: number;
  socket: string;
  url: string;
}

interface HistoryRequest {
  before?: number;
  after?: number;
  limit?: number;
  /** For an export: also mask values that only look secret by their label. */
  maskGuesses?: boolean;
}

export interface HistoryPage {
  /** The full id of the session, or of the terminal's conversation. */
  session: string;
  /** Oldest first. Give the first one's `seq` as `before` for the page ahead of it. */
  entries: ChatEntry[];
  more: boolean;
  /** Everything here is as of this event: subscribe `after` it to miss nothing. */
  seq: number;
  generation: number;
  /** What has not ended yet. */
  turns: Saved<Turn>[];
  approvals: Saved<Approval>[];
  compaction?: Saved<Compaction>;
  live?: { turn: string; text: string; activity: string };
}

export interface CompactRequest {
  focus?: string;
  /** With `false`, answer as soon as it is queued. */
  wait?: boolean;
  /** For cron: skip a conversation that has nothing new, or that a terminal is using. */
  routine?: boolean;
  /** Skip it unless its context is fuller than this percentage. */
  over?: number;
  /** Skip it unless it has been quiet for this long. */
  idleMs?: number;
  dryRun?: boolean;
}

export interface CompactResult extends Partial<Pick<Compaction, 'method' | 'tokensBefore' | 'tokensAfter'>> {
  session: string;
  name: string | null;
  /** `due` is what a dry run says of a session that it would compact. */
  state: 'done' | 'failed' | 'skipped' | 'queued' | 'due';
  reason?: string;
}

export interface ApprovalAnswer {
  answer: string;
  /**
   * For a question. As `text`, the answer reaches the agent as written; as a `decision`, it is `allow` or `deny`.
   * Left out, `allow` and `deny` are decisions unless the question offers them as options.
   */
  as?: 'text' | 'decision';
}

export interface UsageReport {
  /** Sums of what was reported. */
  total: TokenUsage;
  records: Saved<Usage>[];
}

/** An id, a unique id prefix, a name, or a vendor's conversation id. */
interface Ref {
  session: string;
}

/** The caller's environment, for any engine that this request starts. It is never saved. */
interface Launching {
  env?: Environment;
}

type Nothing = Record<never, never>;

interface Method<Params, Result = Nothing> {
  params: Params;
  result: Result;
}

export interface Methods {
  /** The first request of a connection. `only` narrows the owner's key to one conversation's rights. */
  hello: Method<Caller & { key?: string; only?: string }, Build & { session?: string }>;
  /** Shows a client that the daemon still answers. */
  ping: Method<Nothing>;
  'daemon.status': Method<Nothing, DaemonStatus>;
  'daemon.stop': Method<{ ifIdle?: boolean }>;
  'engine.list': Method<Nothing, { engines: EngineSummary[] }>;
  /** `revoke` first signs every browser out. */
  'web.link': Method<{ session?: string; revoke?: boolean }, { url: string }>;

  /** The most recent conversation for the caller's directory. `writable` leaves out those of a plain terminal. */
  'session.choose': Method<{ writable?: boolean; cwd?: string }, Session | VendorConversation>;
  'session.list': Method<Nothing, { sessions: Session[] }>;
  /** Conversations from a plain terminal that no session has adopted, newest first. */
  'conversation.list': Method<{ cwd?: string; limit?: number }, { conversations: VendorConversation[] }>;
  'session.get': Method<Ref, Session>;
  /** As `session.get`, but also for a conversation from a plain terminal. */
  'session.show': Method<Ref, Session | VendorConversation>;
  /** With `reuse`, a session that already has this name is returned as it is. */
  'session.create': Method<SessionSettings & Launching & { reuse?: boolean }, Session>;
  'session.adopt': Method<SessionSettings & Launching & { conversation: string }, Session>;
  'session.set': Method<Ref & SessionSettings & Launching, Session>;
  'session.pin': Method<Ref & { text?: string; clear?: boolean }, Session>;
  /**
   * Stops what is running, or only the given `turn`, which may still be queued. Steers that the agent has not read yet
   * are `withdrawn`. With `processes`, it also ends the programs that earlier turns left running.
   */
  'session.stop': Method<Ref & { turn?: string; processes?: boolean }, { stopped: boolean; withdrawn: Message[] }>;
  /** The programs that the session's agent started and left running, such as a server. */
  'session.processes': Method<Ref, { processes: DetachedProcess[] }>;
  /** Takes back every `always` answer, so that the agent asks again. */
  'session.revoke': Method<Ref, Session>;
  'session.clear': Method<Ref, Session>;
  'session.remove': Method<Ref, Session>;
  'session.handoff': Method<Ref & SessionSettings & Launching & { shareRecall?: boolean }, Session>;
  /** Keeps oct out of the conversation until `session.reclaim`, or until this connection ends. */
  'session.resume': Method<Ref & Launching, { command: string; args: string[]; cwd: string; env: Environment }>;
  'session.reclaim': Method<Ref, { imported: number }>;
  'session.key': Method<Ref & { revoke?: boolean }, { session: string; key: string }>;
  'session.usage': Method<Ref & { limit?: number }, UsageReport>;
  'session.compact': Method<Ref & Launching & CompactRequest, CompactResult>;
  'audit.list': Method<{ session?: string; limit?: number }, { records: AuditRecord[] }>;

  /** Answers once the message is saved. Sent again with the same `id`, it returns the first. */
  'message.send': Method<
    Ref & Launching & { id?: string; text: string; fileRefs?: { path: string }[]; steer?: boolean },
    { message: Saved<Message>; turn: string }
  >;
  'message.list': Method<Ref & { before?: number; limit?: number }, { messages: Saved<Message>[]; more: boolean }>;
  /** The newest page, or the one that ends just `before` a seq, or the one that begins just `after` one. */
  history: Method<Ref & HistoryRequest, HistoryPage>;
  /**
   * Replays the saved events after `after`, answers, and goes on with live ones. With no `session` it follows all of
   * them; with `records`, only the `session` and `removed` events of all of them. A connection has at most one
   * subscription of each such kind: a second replaces the first. With `follow: false` it only replays.
   */
  subscribe: Method<{ session?: string; after?: number; records?: boolean; follow?: boolean }, { seq: number }>;
  unsubscribe: Method<{ session?: string }>;

  /** `answer` is `allow`, `always`, `deny`, or the answer to a question. With no `id`, the session's only one. */
  'approval.answer': Method<Partial<Ref> & ApprovalAnswer & { id?: string }, Saved<Approval>>;
  /** Answers when a person has, or when it expired or was withdrawn. */
  'agent.ask': Method<Ref & { summary: string; question: string; options?: string[] }, Saved<Approval>>;
  'agent.status': Method<Ref & { message: string; stage?: string; percent?: number }>;
  'agent.note': Method<Ref, { note: string }>;

  'recall.search': Method<SearchRequest, SearchResult>;
  'recall.show': Method<ShowRequest, ShowResult>;

  'secret.set': Method<{ name: string; value: string }>;
  'secret.list': Method<Nothing, { secrets: { name: string; updated: string }[] }>;
  'secret.remove': Method<{ name: string }>;
  /** Stops masking the values that were replaced or removed at least so long ago. */
  'secret.forget': Method<{ olderThanMs: number }, { forgotten: number }>;

  /** Adds a base64 chunk to the file that this connection calls `upload`. Nothing is stored until the commit. */
  'attachment.write': Method<{ upload: string; data: string }>;
  'attachment.commit': Method<Ref & { files: { upload: string; name: string }[] }, { uploaded: Attachment[] }>;
}

export type MethodName = keyof Methods;
export type Params<Name extends MethodName> = Methods[Name]['params'];
export type Result<Name extends MethodName> = Methods[Name]['result'];
