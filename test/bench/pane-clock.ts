import type { Sandbox } from '../support/sandbox.js';
import type { Pane } from '../tui/tmux.js';

/** Now and then a sign is not sent whole, as some of its cells are there already. The screen is then looked at, late. */
const LOOK_MS = 10_000;

/** A control client hears of the pane's output as it comes, with no polling. */
export function watchPane(sandbox: Sandbox, pane: Pane) {
  const { child } = sandbox.start('tmux', ['-u', '-S', pane.socket, '-C', 'attach']);
  const keys = (names: string) => () => void child.stdin.write(`send-keys ${names}\n`);
  const time = (act: () => void, sign: string) =>
    new Promise<number>((resolve, reject) => {
      const start = performance.now();
      let heard = '';
      const listen = (text: string) => (heard += text).replace(/\n%output %\d+ /g, '').includes(sign) && stop();
      const stop = () => {
        resolve(performance.now() - start);
        clearTimeout(looking);
        child.stdout.off('data', listen);
      };
      const looking = setTimeout(() => void pane.shows(sign).then(stop, reject), LOOK_MS);
      child.stdout.on('data', listen);
      act();
    });
  return { time, keys };
}
