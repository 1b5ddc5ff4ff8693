import type { Sandbox } from '../support/sandbox.js';
import type { Pane } from '../tui/tmux.js';

/** A control client hears of the pane's output as it comes, with no polling. */
export function watchPane(sandbox: Sandbox, pane: Pane) {
  const { child } = sandbox.start('tmux', ['-u', '-S', pane.socket, '-C', 'attach']);
  const keys = (names: string) => () => void child.stdin.write(`send-keys ${names}\n`);
  const time = (act: () => void, sign: string) =>
    new Promise<number>((resolve, reject) => {
      const start = performance.now();
      const deadline = setTimeout(
        async () => reject(new Error(`${sign} was never drawn on:\n${await pane.screen()}`)),
        30_000,
      );
      let heard = '';
      child.stdout.on('data', function listen(text: string) {
        heard += text;
        if (!heard.replace(/\n%output %\d+ /g, '').includes(sign)) return;
        resolve(performance.now() - start);
        clearTimeout(deadline);
        child.stdout.off('data', listen);
      });
      act();
    });
  return { time, keys };
}
