import { answer } from './session/answer.js';
import { pin, revoke, stop } from './session/control.js';
import { diff } from './session/diff.js';
import { exportChat } from './session/export.js';
import { audit, ls, show, usage } from './session/inspect.js';
import { adopt, clear, create, handoff, key, resume, rm, set } from './session/lifecycle.js';
import { wait } from './session/wait.js';
import { commands, fork, models } from './session/vendor-features.js';
import type { CommandGroup } from './shell/command.js';

export const command: CommandGroup = {
  name: 'oct-session',
  summary: 'Make, inspect and control sessions',
  verbs: [
    create,
    ls,
    show,
    set,
    stop,
    wait,
    answer,
    revoke,
    clear,
    rm,
    adopt,
    resume,
    handoff,
    fork,
    commands,
    models,
    pin,
    diff,
    exportChat,
    usage,
    key,
    audit,
  ],
};
