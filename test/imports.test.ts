import { isBuiltin } from 'node:module';
import t from 'tap';
import { readModules, SOURCE_FOLDERS } from './support/modules.js';

/** What each part may import, beside itself. Every part may import `protocol`. */
const ALLOWED: Record<string, string[]> = {
  protocol: [],
  chat: ['secrets'],
  'web-static': ['chat', 'attachments'],
  config: [],
  runtime: [],
  client: ['config', 'runtime', 'attachments'],
  commands: ['config', 'client', 'chat', 'tui', 'agent', 'maintenance', 'attachments'],
  tui: ['config', 'client', 'chat', 'attachments'],
  transcripts: ['config'],
  recall: ['config', 'runtime', 'transcripts', 'secrets'],
  secrets: ['store'],
  engines: ['config', 'runtime', 'transcripts'],
  store: [],
  agent: ['config', 'runtime', 'client', 'transcripts'],
  attachments: ['config', 'engines', 'secrets'],
  conversation: ['config', 'runtime', 'engines', 'store', 'secrets', 'agent', 'attachments', 'transcripts'],
  compaction: ['config', 'secrets', 'engines', 'store', 'conversation', 'agent', 'transcripts'],
  maintenance: ['config', 'client', 'chat', 'transcripts', 'store', 'agent'],
  daemon: [
    'config',
    'runtime',
    'conversation',
    'compaction',
    'store',
    'secrets',
    'recall',
    'transcripts',
    'attachments',
    'agent',
    'maintenance',
  ],
};

const partOf = (file: string) => file.replace(/^lib\//, '').split('/')[0]!;

const imports = new Map(readModules(SOURCE_FOLDERS).map(({ file, imports }) => [file, imports]));
const edges = [...imports].flatMap(([file, targets]) => targets.map((target) => ({ file, target })));
const isOurs = (target: string) => /^(lib|daemon|web-static)\//.test(target);
const list = (found: typeof edges) => found.map(({ file, target }) => `${file} -> ${target}`);

t.test('each part imports only what lies below it', async (t) => {
  const mayImport = (from: string, to: string) => to === from || to === 'protocol' || ALLOWED[from]?.includes(to);
  t.ok(edges.length > 500);
  t.same(list(edges.filter(({ file, target }) => isOurs(target) && !mayImport(partOf(file), partOf(target)))), []);
});

t.test('no module leads back to itself, even by its types', async (t) => {
  const cycles: string[] = [];
  const done = new Set<string>();
  const visit = (file: string, trail: string[]) => {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    else if (!done.has(file)) for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
    done.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  t.same(cycles, []);
});

t.test('what the page shares uses nothing of Node', async (t) => {
  const shared = edges.filter(({ file }) => ['protocol', 'chat', 'web-static'].includes(partOf(file)));
  t.same(list(shared.filter(({ target }) => isBuiltin(target))), []);
});

t.test('one module knows SQLite', async (t) => {
  t.same(list(edges.filter(({ target }) => target === 'sqlite3')), ['lib/store/database.ts -> sqlite3']);
});
