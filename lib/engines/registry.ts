import type { EngineProtocol } from '../protocol/sessions.js';
import { claudeEngine } from '../vendors/claude/protocol/engine.js';
import { codexEngine } from '../vendors/codex/protocol/engine.js';
import { commandEngine } from './command/engine.js';
import type { EngineConfig } from '../config/config.js';
import type { Capabilities, Engine } from './engine.js';
import { openaiEngine } from './openai/engine.js';

const ENGINES: Record<EngineProtocol, Engine> = {
  claude: claudeEngine,
  codex: codexEngine,
  command: commandEngine,
  openai: openaiEngine,
};

export function capabilitiesOf({ protocol }: EngineConfig): Capabilities {
  return ENGINES[protocol].capabilities;
}

export function engineFor(protocol: EngineProtocol): Engine {
  return ENGINES[protocol];
}
