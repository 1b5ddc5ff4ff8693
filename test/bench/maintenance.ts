// The commands that work on local files, in a new home and in one that has been used for years.
import fs from 'node:fs';
import path from 'node:path';
import { claudeConversation, typedInClaude } from '../agent/transcripts.js';
import { Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { type BenchOptions, race, report, round, timed, wholeProcess } from './measure.js';
import { Prose } from './prose.js';

const SMALL = { transcripts: 10, messages: 100, projects: 2 };
const LARGE = { transcripts: 3000, messages: 100_000, projects: 2000 };

export async function run({ quick, seed }: BenchOptions) {
  for (const size of quick ? [SMALL] : [SMALL, LARGE]) {
    const box = new Sandbox();
    await timeAll(box, size, new Prose(seed)).finally(() => box.close());
  }
}

async function timeAll(box: Sandbox, size: typeof SMALL, prose: Prose) {
  const row = (work: string, measured: string) => report(`${size.transcripts} transcripts: ${work}`, measured);
  const command = (line: string) => wholeProcess(box, line.split(' ')[0]!, line.split(' ').slice(1));
  for (const vendor of ['claude', 'codex']) box.script(vendor, 'echo 99.0.0');
  const text = prose.text(100_000, 'code');
  const { id, file } = Array.from({ length: size.transcripts }, () => claudeConversation(box, 'Begin.', text))[0]!;
  await seedMessages(box, await box.newSession(), size.messages, () => prose.text(prose.size(200, 1500), 'prose'));
  const folders = Array.from({ length: size.projects }, (_, number) => `/srv/project-${number}`);
  const projects = Object.fromEntries(folders.map((folder) => [folder, { history: prose.text(2000, 'prose') }]));
  box.write(path.join(box.home, '.claude.json'), JSON.stringify({ projects }, null, 2));
  const trusted = folders.map((folder) => `[projects."${folder}"]\ntrust_level = "trusted"\n`);
  box.write(path.join(box.home, '.codex/config.toml'), trusted.join('\n'));

  const copy = await timed(command(`cp -R ${path.join(box.home, '.claude')} ../copy`));
  const first = await timed(command('oct-archive'));
  row('`oct-archive`, all new', `${round(first)} ms, ${round(first / copy)}x \`cp -R\``);
  // They take turns in this order, so each undoes what the one before did.
  const times = await race(5, {
    '`oct-archive list`': command('oct-archive list'),
    '`oct-archive restore`': () => (fs.rmSync(file), command(`oct-archive restore ${id}`)()),
    '`oct-archive drop`': command(`oct-archive drop ${id}`),
    '`oct-archive`, one new': () => (
      fs.appendFileSync(file, typedInClaude(box, id, 'More.')),
      command('oct-archive')()
    ),
    '`oct setup`': command('oct setup'),
    '`oct doctor`': command('oct doctor'),
    '`oct setup --undo`': command('oct setup --undo'),
    '`oct help`': command('oct help'),
  });
  for (const [work, ms] of Object.entries(times)) row(work, `${round(ms)} ms`);
}
