import type { EngineConfig } from '../config/config.js';
import type { ApprovalRequest, FinalTurnState, Role, TokenUsage } from '../protocol/events.js';
import type { Json } from '../protocol/json.js';
import type { Environment, Permissions } from '../protocol/sessions.js';
import type { Step } from '../protocol/steps.js';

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
  /** The variables of `env` that the user set for this engine or session. They override the agent's own settings. */
  overrides: Environment;
  model: string | undefined;
  /** If `model` is unset, stay on the conversation's last model instead of returning to the default. */
  keepsModel?: boolean;
  permissions: Permissions;
  /** The vendor conversation to resume; without one, a new one starts. */
  conversation: string | undefined;
  /** A `maintenance` process only compacts, and has every tool and MCP server turned off. */
  purpose: 'chat' | 'maintenance';
  /** How long a person has to answer an approval. A vendor must wait at least this long. */
  approvalSeconds: number;
  /** The JSON Schema that every answer of this process must fit. See `takesSchemaAtLaunch`. */
  schema?: Json;
  instructions: string;
  /** oct's MCP server. Its `env` holds a key, so that must not be put in an argument list or a file. */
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
  /** The JSON Schema that the answer must fit. The text says so too. */
  schema?: Json;
  /** The earlier messages, for an engine that keeps no conversation. */
  earlier?: { role: Role; text: string }[];
}

export type Answer = { decision: 'allow' } | { decision: 'deny'; reason: string } | { text: string };

export interface Outcome {
  state: FinalTurnState;
  /** Why the turn failed, in the agent's own words if it gave any. */
  error?: string;
  /** `lost`: the vendor no longer has the conversation. `in_use`: another process holds it. */
  cause?: 'lost' | 'in_use';
}

/** What an engine reports. A helper's text, reasoning and tool output produce no events. */
export type EngineEvent =
  /** The vendor conversation, as soon as it is known and whenever it changes. */
  | { type: 'conversation'; id: string }
  /** The agent started a turn by itself. This is not emitted for a turn that `send` or `compact` started. */
  | { type: 'turn_started' }
  /** The input, sent or steered, is now part of the vendor's conversation. */
  | { type: 'input_seen'; id: string }
  /**
   * One of the user's hooks blocked the input, before or after `input_seen`. `kept` means that the agent saved it
   * anyway.
   */
  | { type: 'input_blocked'; id: string; reason: string; kept?: true }
  /** The vendor will save a record with this id in its transcript, for an input or a reply. See `receiptIn`. */
  | { type: 'receipt'; id: string }
  /** A piece of the text being streamed. `reset` discards the earlier pieces, whose text will never be completed. */
  | { type: 'delta'; text: string; reset?: true }
  /**
   * A complete block of text for the user. `continues` joins it to the previous block. `interim` marks it as not the
   * answer.
   */
  | { type: 'text'; id: string; text: string; continues?: true; interim?: true }
  /** The agent called a tool, so its text until now was not its answer. `activity` is one line. */
  | { type: 'work'; activity: string }
  /**
   * A tool call of the root agent started or ended. Emit it after `work`, with the id that the call has in the
   * transcript. `title` may be of any length, and paths may be absolute. A step that is still running when its turn
   * ends is saved as stopped.
   */
  | Omit<Step, 'turn'>
  /** One line about activity other than a tool call, such as thinking, retrying or a helper's step. */
  | { type: 'activity'; activity: string }
  /** A message from oct to the user. A notice with a `topic` is shown only once. */
  | { type: 'notice'; text: string; topic?: string }
  /** `helper` is set if a helper is asking. `leftOver` means that an earlier turn started that helper. */
  | { type: 'approval'; id: string; request: ApprovalRequest; helper?: { leftOver: boolean } }
  | { type: 'approval_withdrawn'; id: string }
  | { type: 'compacting' }
  | { type: 'compacted'; tokensBefore?: number; tokensAfter?: number; summary?: string }
  /** The model that answers, as the vendor names it. */
  | { type: 'model'; name: string }
  | { type: 'context'; tokens: number; window: number }
  /** Whether the agent has background work, which would be lost if its process ended. */
  | { type: 'background'; active: boolean }
  /** Emitted exactly once for each `send`, `compact` and `turn_started`, and always before `exited`. */
  | { type: 'turn_ended'; outcome: Outcome; usage: TokenUsage }
  /** The process is gone. This is its last event. */
  | { type: 'exited' };

export type EventOf<Type extends EngineEvent['type']> = Extract<EngineEvent, { type: Type }>;

export type Emit = (event: EngineEvent) => void;

/** A running engine. No method throws, blocks or emits before it returns; results arrive later as events. */
export interface EngineProcess {
  /** Starts a turn. A steer that came too late can be sent again this way, and the model still reads it only once. */
  send(input: Input): void;
  /** Adds input to the running turn. It came too late unless `input_seen` or `input_blocked` precedes `turn_ended`. */
  steer(input: Input): void;
  /** Compacts the conversation. The outcome is `done` only if the agent really compacted it. */
  compact(focus: string | undefined): void;
  answer(approval: string, answer: Answer): void;
  /** Ends the running turn, and drops every steer that the model has not seen. Its commands may run until `close`. */
  interrupt(): void;
  /**
   * Ends the process, by force after a deadline, and the programs that a stopped turn started. Resolves after `exited`.
   */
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
  /** It reads an answer's schema from `Launch` and not from `Input`, so another schema needs another process. */
  takesSchemaAtLaunch?: true;
  start(launch: Launch, emit: Emit): EngineProcess;
  /** The id of the `receipt` event that could have announced this transcript record. */
  receiptIn?(record: Json): string | undefined;
  /** The arguments that open a conversation in the agent's terminal UI, if it has one. Call `release` after it exits. */
  resumeInTerminal?(resume: Resume): Promise<{ args: string[]; release: () => void }>;
}
