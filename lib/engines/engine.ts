import type { EngineConfig } from '../config/config.js';
import type { ApprovalRequest, FinalTurnState, Role, TokenUsage } from '../protocol/events.js';
import type { Json } from '../protocol/json.js';
import type { Environment, Permissions } from '../protocol/sessions.js';

interface Program {
  command: string;
  args: string[];
}

export interface Launch {
  config: EngineConfig;
  /** The absolute path of the config's command. Empty for an engine that runs none. */
  executable: string;
  cwd: string;
  /** The whole environment of the process. */
  env: Environment;
  /** The part of `env` that the user gave this engine or session. It wins over the vendor's own settings. */
  overrides: Environment;
  model: string | undefined;
  /** With no `model`, stay on the conversation's last one, and do not go back to the default. */
  keepsModel?: boolean;
  permissions: Permissions;
  /** The vendor conversation to resume; without one, a new one starts. */
  conversation: string | undefined;
  /** `maintenance` only compacts, with every tool and MCP server off. */
  purpose: 'chat' | 'maintenance';
  /** How long a person has to answer an approval. A vendor must wait at least this long. */
  approvalSeconds: number;
  instructions: string;
  /** oct's MCP server. Its `env` holds a key, so it must reach no argument list and no file. */
  tools: Program & { env: Environment };
  /** A hook command that prints the note, for a vendor that cannot ask for it over its own protocol. */
  hook: Program;
  /** What the agent must read, exactly once, after each compaction. */
  note(): string;
}

export type Resume = Pick<Launch, 'config' | 'executable' | 'cwd' | 'env' | 'overrides' | 'model' | 'keepsModel'> & {
  conversation: string;
};

export interface Input {
  /** A UUID. */
  id: string;
  /** Literal text: never a slash command or a file mention. */
  text: string;
  /** What was said before, for an engine that keeps no conversation. */
  earlier?: { role: Role; text: string }[];
}

export type Answer = { decision: 'allow' } | { decision: 'deny'; reason: string } | { text: string };

export interface Outcome {
  state: FinalTurnState;
  /** Why it failed, in the vendor's words where it gave any. */
  error?: string;
  /** `lost`: the vendor no longer has the conversation. `in_use`: another process holds it. */
  cause?: 'lost' | 'in_use';
}

/** Only the root agent's doings: a helper's prose, reasoning and tool output have no event. */
export type EngineEvent =
  /** The vendor conversation, as soon as it is known and whenever it changes. */
  | { type: 'conversation'; id: string }
  /** The vendor started a turn by itself. A turn that `send` or `compact` asked for does not say this. */
  | { type: 'turn_started' }
  /** The input, sent or steered, is now part of the vendor's conversation. */
  | { type: 'input_seen'; id: string }
  /** One of the user's hooks turned the input away, before or after `input_seen`. The vendor may have `kept` it even so. */
  | { type: 'input_blocked'; id: string; reason: string; kept?: true }
  /** The vendor will save a record with this id in its transcript, for an input or a reply. See `receiptIn`. */
  | { type: 'receipt'; id: string }
  /** Part of the text being written. `reset` drops the parts so far, which will never be completed. */
  | { type: 'delta'; text: string; reset?: true }
  /** A whole block of public text. It `continues` the one before, or is `interim` and known not to be the answer. */
  | { type: 'text'; id: string; text: string; continues?: true; interim?: true }
  /** The agent called a tool, which shows that its text so far was not the last word. One line. */
  | { type: 'work'; activity: string }
  /** What it is doing when that is no tool call: thinking, retrying, a helper's step. One line. */
  | { type: 'activity'; activity: string }
  /** Something that the user must hear and the agent has not said. One with a `topic` is worth saying only once. */
  | { type: 'notice'; text: string; topic?: string }
  /** `helper` says that a helper asks, and whether it was at work before this turn, which then does not answer for it. */
  | { type: 'approval'; id: string; request: ApprovalRequest; helper?: { leftOver: boolean } }
  | { type: 'approval_withdrawn'; id: string }
  | { type: 'compacting' }
  | { type: 'compacted'; tokensBefore?: number; tokensAfter?: number; summary?: string }
  /** The model that answers, as the vendor names it. */
  | { type: 'model'; name: string }
  | { type: 'context'; tokens: number; window: number }
  /** Whether work goes on in the background, which ending the process would lose. */
  | { type: 'background'; active: boolean }
  /** Exactly one for each `send`, `compact` and `turn_started`, whatever happens, and always before `exited`. */
  | { type: 'turn_ended'; outcome: Outcome; usage: TokenUsage }
  /** The process is gone. This is its last event. */
  | { type: 'exited' };

export type EventOf<Type extends EngineEvent['type']> = Extract<EngineEvent, { type: Type }>;

export type Emit = (event: EngineEvent) => void;

/** No method throws, waits or emits before it returns: what comes of a call arrives later, as events. */
export interface EngineProcess {
  /** Starts a turn. An input that came too late as a steer is sent again this way, and reaches the model once. */
  send(input: Input): void;
  /** Offers text to the running turn. Unless `input_seen` or `input_blocked` comes before `turn_ended`, it came too late. */
  steer(input: Input): void;
  /** Compacts the vendor conversation. The outcome is `done` only if the vendor really did. */
  compact(focus: string | undefined): void;
  answer(approval: string, answer: Answer): void;
  /** Ends the running turn, and drops every steer that the model has not seen. Its commands may run until `close`. */
  interrupt(): void;
  /** Ends the process, by force after a deadline, and whatever a stopped turn started. Resolves after `exited`. */
  close(): Promise<void>;
}

/** What an engine can do. */
export interface Capabilities {
  /** The agent remembers earlier turns. Otherwise oct sends them with each input, and compacts them itself. */
  keepsConversation: boolean;
  /** The agent accepts more input while a turn is running. */
  steers: boolean;
  /** The agent compacts its conversation on request. */
  compacts: boolean;
  /** A request to compact may say what the summary should focus on. */
  takesFocus: boolean;
  /** The permission levels that a session may choose with this engine. */
  permissions: readonly Permissions[];
}

/** An implementation of one protocol. */
export interface Engine {
  capabilities: Capabilities;
  start(launch: Launch, emit: Emit): EngineProcess;
  /** The id of the `receipt` event that could have announced this transcript record. */
  receiptIn?(record: Json): string | undefined;
  /** The arguments that open a conversation in the agent's terminal UI, if it has one. Call `release` after it exits. */
  resumeInTerminal?(resume: Resume): Promise<{ args: string[]; release: () => void }>;
  /** Present when the vendor keeps the conversation, and so has a transcript and compacts by itself. */
  vendor?: {
    acceptsFocus: boolean;
    /** The id of the `receipt` event that announced this record of its transcript, if one could have. */
    receiptIn(record: Json): string | undefined;
    /** The arguments that open a conversation in the vendor's terminal UI. Call `release` once that has ended. */
    resume(resume: Omit<Resume, 'executable'>): { args: string[]; release: () => void };
  };
}
