import fs from 'node:fs';
import path from 'node:path';
import { type Vendor, VENDORS } from '../../lib/protocol/sessions.js';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { warmClient } from './http-client.js';
import {
  bareNode,
  type BenchOptions,
  median,
  percentile,
  race,
  report,
  reportStart,
  round,
  timed,
  usageOf,
  wholeProcess,
} from './measure.js';
import { Prose } from './prose.js';
import { type DrawnQuery, drawQueries, survey } from './queries.js';
import { filesUnder, joinTranscripts, spreadTranscripts } from './real-transcripts.js';
import { generateTranscript } from './transcripts.js';

const MB = 1e6;
const ABSENT = 'xyzzyQuuxPlugh';
const PARSE_EACH_LINE = `
  let rest = '';
  require('node:fs').createReadStream(process.argv[2], { encoding: 'utf8', highWaterMark: 1 << 20 }).on('data', (chunk) => {
    const lines = (rest + chunk).split('\\n');
    rest = lines.pop();
    for (const line of lines) try { JSON.parse(line) } catch {}
  });`;

export async function run(options: BenchOptions) {
  for (const part of [...VENDORS.map((vendor) => oneSession.bind(null, vendor)), everything]) {
    const sandbox = new Sandbox();
    await part(sandbox, options).finally(() => sandbox.close());
  }
}

async function oneSession(vendor: Vendor, sandbox: Sandbox, { transcripts, quick, seed }: BenchOptions) {
  const prose = new Prose(seed);
  const home = path.join(sandbox.home, `.${vendor}`);
  const bytes = (quick ? 20 : 200) * MB;
  const { id, file } = generateTranscript(prose, vendor, home, sandbox.workspace, transcripts ? 0 : bytes);
  const session = await (await sandbox.connect()).request('session.adopt', { conversation: id, env: sandbox.env });
  if (transcripts) joinTranscripts(path.join(transcripts, vendor), file, bytes);
  const { size } = fs.statSync(file);
  const { textBytes, sample } = survey(prose, file, vendor);
  const queries = drawQueries(prose, sample, quick ? 2 : 8);
  const { key } = await (await sandbox.connect()).request('session.key', { session: session.id });
  const row = (work: string, ...rest: [string, string?, boolean?]) =>
    report(`${vendor}, ${round(size / MB)} MB: ${work}`, ...rest);
  const get = await warmClient(sandbox);
  let { url } = await sandbox.status();
  const search = (q: string) => get(`${url}/session/${session.id}/search?q=${encodeURIComponent(q)}`, key);
  const cache = path.join(sandbox.octHome, 'cache');
  const indexBytes = () => filesUnder(cache).reduce((sum, name) => sum + fs.statSync(name).size, 0);
  const restart = async ({ keepIndex = false } = {}) => {
    await sandbox.stopDaemon();
    if (!keepIndex) fs.rmSync(cache, { recursive: true, force: true });
    ({ url } = await sandbox.status());
  };

  const parseEachLine = wholeProcess(sandbox, 'node', [sandbox.write('../parse.cjs', PARSE_EACH_LINE), file]);
  const [firsts, loops] = [[], []] as [number[], number[]];
  for (let rounds = quick ? 1 : 3; rounds > 0; rounds--) {
    await restart();
    firsts.push(await timed(() => search(ABSENT)));
    loops.push(await timed(parseEachLine));
  }
  const first = median(firsts) / median(loops);
  row(
    'first search, absent word',
    `${round(median(firsts))} ms, ${round(first)}x a JSON.parse loop`,
    'at most 1.5x',
    first <= 1.5,
  );

  await restart();
  const recent = await timed(() => search('the'));
  row(
    'first search, hits near the end',
    `${round(recent)} ms, ${round(recent / median(firsts))}x a whole first search`,
  );
  const channel = await sandbox.connect();
  const waits: number[] = [];
  let searching = true;
  const whole = search(ABSENT).finally(() => (searching = false));
  while (searching) waits.push(await timed(() => channel.request('session.get', { session: session.id })));
  await whole;
  const p99 = percentile(waits, 99);
  row('another request during a first search', `p99 ${round(p99)} ms`, 'under 10 ms', p99 < 10);
  const [ofText, ofFile] = [(100 * indexBytes()) / textBytes, (100 * indexBytes()) / size];
  const small = ofText <= 25 && (vendor === 'codex' || ofFile <= 5);
  row(
    'index size',
    `${round(ofText)}% of the text, ${round(ofFile)}% of the file`,
    '25% of the text; Claude: 5%',
    small,
  );

  const firstAsked = [];
  for (const { q } of queries) firstAsked.push(await timed(() => search(q)));
  const timings = [];
  for (const { sort, q, patterns } of queries) {
    // Each has its runs in a row: the other would push it out of the processor's cache.
    const { oct } = await race(9, { oct: () => search(q) });
    const { rg } = await race(quick ? 1 : 3, { rg: ripgrep(sandbox, '-icF', patterns, file) });
    timings.push({ sort, q, oct, rg });
  }
  const httpRow: typeof report = (work, ...rest) => row(`HTTP search${work}`, ...rest);
  reportAgainstRipgrep(httpRow, timings, { median: 20, worst: 1 });
  const unseen = timings.map((timing, index) => ({ ...timing, oct: firstAsked[index]! }));
  httpRow(', the first time that each is asked', `${describe(unseen)}; the worst, ${describe([worstOf(unseen)])}`);

  const command = eachInTurn(queries, ({ q }) =>
    wholeProcess(sandbox, 'oct-recall', ['-s', session.id, '-q', q], [0, 1]),
  );
  await reportStart(sandbox, `${vendor}: \`oct-recall\`, whole process`, command, 2 * queries.length, 1.5);

  const before = indexBytes();
  await restart({ keepIndex: true });
  const restarted = await timed(() => search(ABSENT));
  fs.appendFileSync(file, '{}\n');
  const appended = await timed(() => search(ABSENT));
  const growth = indexBytes() - before;
  const cold = [];
  for (const { sort, q, rg } of timings.filter((_, index) => index % 4 === 0)) {
    await restart({ keepIndex: true });
    await search(ABSENT);
    cold.push({ sort, q, rg, oct: await timed(() => search(q)) });
  }
  const slowest = Math.max(...cold.map((timing) => timing.oct));
  const middle = median(cold.map((timing) => timing.oct));
  row('a search by a new worker, with no text in memory', `median ${round(middle)} ms, slowest ${round(slowest)} ms`);
  const measured = `${round(restarted)} ms and ${round(appended)} ms; the index grew by ${growth} bytes`;
  row('after a restart, and after an append', measured, 'nothing indexed twice', growth >= 0 && growth < 2000);
}

async function everything(sandbox: Sandbox, { transcripts, quick, seed }: BenchOptions) {
  const prose = new Prose(seed);
  const [count, bytes] = quick ? [150, 100 * MB] : [3000, 2000 * MB];
  const samples: string[] = [];
  for (let made = 0; made < (transcripts ? 0 : count); made++) {
    const vendor = made % 3 === 2 ? 'codex' : 'claude';
    const size = (bytes / count) * -Math.log(1 - prose.random()) - 32 * 1024;
    generateTranscript(prose, vendor, path.join(sandbox.home, `.${vendor}`), `/srv/project-${prose.below(60)}`, size);
  }
  for (const vendor of VENDORS) {
    const home = path.join(sandbox.home, `.${vendor}`);
    if (transcripts) spreadTranscripts(transcripts, vendor, home, bytes);
    for (let picked = 0; picked < 5; picked++)
      samples.push(...survey(prose, prose.pick(filesUnder(home)), vendor).sample);
  }
  const homes = VENDORS.map((vendor) => path.join(sandbox.home, `.${vendor}`));
  const files = homes.flatMap(filesUnder);
  const total = files.reduce((sum, file) => sum + fs.statSync(file).size, 0);
  const row = (work: string, ...rest: [string, string?, boolean?]) =>
    report(`${round(total / MB)} MB in ${files.length} files: ${work}`, ...rest);
  const search = (q: string) => wholeProcess(sandbox, 'oct-recall', ['--all', '-q', q], [0, 1]);

  const { pid } = await sandbox.status();
  row('first search, absent word', `${round((await timed(search(ABSENT))) / 1000)} s`);
  const timings = [];
  for (const { sort, q, patterns } of drawQueries(prose, samples, quick ? 1 : 4)) {
    timings.push({ sort, q, ...(await race(3, { oct: search(q), rg: ripgrep(sandbox, '-ilF', patterns, ...homes) })) });
  }
  reportAgainstRipgrep((work, ...rest) => row(`\`oct-recall --all\`${work}`, ...rest), timings, { median: 5 });
  const { bare } = await race(15, { bare: bareNode(sandbox) });
  row('a bare Node start in its place', describe(timings.map((timing) => ({ ...timing, oct: bare }))));
  generateTranscript(prose, 'claude', homes[0]!, sandbox.workspace, MB);
  const here = wholeProcess(sandbox, 'oct-recall', ['error']);
  await reportStart(sandbox, '`oct-recall` in a project, which first chooses among them all', here, 15);
  const { peak } = usageOf(pid);
  row("the daemon's memory at its peak", `${round(peak)} MB`, '250 MB', peak <= 250);
  await until(() => usageOf(pid).rss <= 80, 'the worker to leave', 25_000).catch(() => {});
  const { rss } = usageOf(pid);
  row("the daemon's memory when idle again", `${round(rss)} MB`, '80 MB', rss <= 80);
}

function ripgrep(sandbox: Sandbox, flags: string, patterns: string[], ...paths: string[]) {
  return wholeProcess(sandbox, 'rg', [flags, ...patterns.flatMap((pattern) => ['-e', pattern]), ...paths], [0, 1]);
}

function eachInTurn(queries: DrawnQuery[], work: (query: DrawnQuery) => () => void) {
  let turn = 0;
  return () => work(queries[turn++ % queries.length]!)();
}

interface Timing {
  sort: string;
  q: string;
  oct: number;
  rg: number;
}

const speedUp = (timings: Timing[]) => median(timings.map(({ oct, rg }) => rg / oct));
const worstOf = (timings: Timing[]) => timings.reduce((a, b) => (a.rg / a.oct < b.rg / b.oct ? a : b));
const describe = (timings: Timing[]) =>
  `${round(median(timings.map(({ oct }) => oct)))} ms, ${round(speedUp(timings))}x faster than ripgrep`;

function reportAgainstRipgrep(row: typeof report, timings: Timing[], targets: { median: number; worst?: number }) {
  const judged = (work: string, some: Timing[], target?: number) =>
    target ? row(work, describe(some), `${target}x`, speedUp(some) >= target) : row(work, describe(some));
  judged(`, median of ${timings.length} queries`, timings, targets.median);
  for (const sort of new Set(timings.map((timing) => timing.sort))) {
    judged(
      `, ${sort}`,
      timings.filter((timing) => timing.sort === sort),
    );
  }
  judged(`, the worst (\`${worstOf(timings).q}\`)`, [worstOf(timings)], targets.worst);
}
