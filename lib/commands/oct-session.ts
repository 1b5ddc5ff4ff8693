import { answer, pin, stop } from './session/control.js';
import { audit, exportChat, ls, show, usage } from './session/inspect.js';
import { adopt, clear, create, handoff, key, resume, rm, set } from './session/lifecycle.js';
import type { CommandGroup } from './shell/command.js';

export const command: CommandGroup = {
  name: 'oct-session',
  summary: 'Make, inspect and control sessions',
  verbs: [create, ls, show, set, stop, answer, clear, rm, adopt, resume, handoff, pin, exportChat, usage, key, audit],
};
