// config.json, a transcript and piped records as people really save them, all in oddly named folders.
import fs from 'node:fs';
import path from 'node:path';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { TerminalConversation } from '../support/transcript.js';

const ODD = `-l'été "2" [a*] $x 100% 日本`;
const VARIANTS: Record<string, (text: string) => string> = {
  clean: (text) => text,
  'a BOM': (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n \t\n')}`,
  'no last newline': (text) => text.trimEnd(),
  'escaped accents': (text) => text.replaceAll('é', '\\u00e9'),
};

const sandbox = new Sandbox(t);
sandbox.env.OCT_HOME = sandbox.mkdir(`${ODD} oct`);
const home = (sandbox.env.CLAUDE_CONFIG_DIR = sandbox.mkdir(`${ODD} claude`));
sandbox.configure({});

for (const [variant, vary] of Object.entries(VARIANTS)) {
  await t.test(variant, async (t) => {
    const cwd = sandbox.mkdir(`${ODD} ${variant}`);
    const run = (command: string, args: string[], input?: string) => sandbox.output(command, args, { cwd, input });

    const [engine, name] = [`écho ${variant}`, `résumé ${variant}`];
    const config = { port: 0, defaultEngine: engine, engines: { [engine]: { protocol: 'command', command: 'cat' } } };
    sandbox.write(path.join(sandbox.octHome, 'config.json'), vary(`${JSON.stringify(config, null, 2)}\n`));

    const { file } = new TerminalConversation(sandbox, { cwd, home }).exchange('Un café?', 'Le café est prêt.');
    fs.writeFileSync(file, vary(fs.readFileSync(file, 'utf8')));
    t.match(await sandbox.records('oct-recall', ['CAFÉ'], { cwd }), {
      length: 2,
      0: { text: /^Le café est prêt\.$/, cwd },
      1: { text: /^Un café\?$/, cwd },
    });

    const session = await run('oct-session', ['new', '--name', name, '--json']);
    t.has(JSON.parse(session), { engine, cwd });
    const compacted = await run('oct-compact', ['--json', '-'], vary(`${session}\n${JSON.stringify({ id: name })}\n`));
    t.match(compacted, JSON.parse(session).id);

    const upload = await run('oct-attach', ['--json', '--name', 'résumé.txt', '-'], 'Text.');
    const answer = await run('oct-send', ['--refs', '-', 'Look'], vary(`${upload}\n`));
    t.equal(answer, `Look\n\nAttached file: ${JSON.parse(upload).path}`);
  });
}
