// Blessed keeps the cells, draws what changed and follows the size. Only its screen is loaded: its main module cannot be
// bundled, and its widgets and key parser do not know graphemes or pastes.
import { EventEmitter } from 'node:events';
import Tput from 'blessed/lib/tput.js';
import Screen, { type CellRow } from 'blessed/lib/widgets/screen.js';

// It cannot read today's terminfo files, and every terminal in use understands the one that it brings.
Tput.prototype._prefix = () => require.resolve('blessed/usr/xterm-256color');

// It would compile hundreds of capabilities at the start, of which a dozen are used.
const compileNow = Tput.prototype._compile;
Tput.prototype._compile = function (info, name, source) {
  if (typeof source !== 'string') return compileNow.call(this, info, name, source);
  let compiled: ReturnType<typeof compileNow> | undefined;
  return (parameters) => (compiled ??= compileNow.call(this, info, name, source)).call(this, parameters);
};

// It would make two cells for each place on the screen, most of which stay blank. Here a row grows as it is painted.
Screen.prototype.alloc = function () {
  const emptyRows = (): CellRow[] => Array.from({ length: this.rows }, () => Object.assign([], { dirty: false }));
  [this.lines, this.olines] = [emptyRows(), emptyRows()];
  this.program.clear();
};

export function createScreen(): Screen {
  // Seeing this variable, it would run tmux to ask for its version.
  const { TMUX } = process.env;
  delete process.env.TMUX;
  const screen = new Screen({ input: new EventEmitter(), terminal: 'xterm-256color', forceUnicode: true });
  if (TMUX !== undefined) process.env.TMUX = TMUX;
  // Box characters go out as UTF-8, like everything else.
  screen.tput.brokenACS = true;
  return screen;
}
