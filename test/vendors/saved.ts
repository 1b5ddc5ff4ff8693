import fs from 'node:fs';
import path from 'node:path';
import { until } from '../support/wait.js';
import type { Reply } from './model/script.js';

/** A reply that waits until a transcript holds `text`: Claude Code writes its own a moment late, and a script is quick. */
export const onceSaved = (home: string, text: string, reply: Reply) => async () => {
  const transcripts = () =>
    fs
      .readdirSync(home, { recursive: true, encoding: 'utf8' })
      .filter((name) => /(projects|sessions)\/.*\.jsonl$/.test(name));
  const holdsText = (name: string) => fs.readFileSync(path.join(home, name), 'utf8').includes(text);
  // A vendor's temporary files come and go during the look.
  await until(() =>
    Promise.resolve()
      .then(() => transcripts().some(holdsText))
      .catch(() => false),
  );
  return reply;
};
