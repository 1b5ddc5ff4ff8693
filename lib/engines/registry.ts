import type { EngineProtocol } from '../protocol/sessions.js';
import { commandEngine } from './command/engine.js';
import type { Engine } from './engine.js';
import { openaiEngine } from './openai/engine.js';

const ENGINES: Partial<Record<EngineProtocol, Engine>> = { command: commandEngine, openai: openaiEngine };

export function engineFor(protocol: EngineProtocol): Engine {
  return ENGINES[protocol]!;
}
