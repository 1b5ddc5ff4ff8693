import { execa } from 'execa';
import { ownProgram } from '../../config/installation.js';
import type { OctPaths } from '../../config/paths.js';
import { OctError } from '../../protocol/errors.js';
import type { SessionRecord } from '../../store/session-record.js';
import { listHome, statOf, type Home, type Transcript } from '../../transcripts/catalog.js';
import { filesOf } from '../../transcripts/lineage.js';
import { pacer } from '../../transcripts/pace.js';
import { isClaudeSetUp, retentionMs, SHORTEST_RETENTION_MS } from '../../vendors/claude/setup.js';
import type { ArchiveJob, ConversationRef } from './automatic.js';
import { placeInArchive } from './holdings.js';
import { isKept } from './keep.js';
import { Marks } from './marks.js';

/** A vendor writes its last records just after a turn ends, and turns that follow quickly share one copy. */
const DELAY_MS = 1000;

/** Keeps the archive's copies of the daemon's sessions up to date. A child process copies, so no request waits. */
export class Archiver {
  readonly #env: NodeJS.ProcessEnv;
  readonly #records: () => SessionRecord[];
  readonly #log: (line: string) => void;
  readonly #pending = new Map<string, ConversationRef>();
  #timer: NodeJS.Timeout | undefined;
  #lastJob: Promise<unknown> = Promise.resolve();

  constructor(paths: OctPaths, records: () => SessionRecord[], log: (line: string) => void) {
    const { HOME, PATH, XDG_CACHE_HOME } = process.env;
    this.#env = { HOME, PATH, XDG_CACHE_HOME, OCT_HOME: paths.home };
    this.#records = records;
    this.#log = log;
  }

  /** Copies, in the background, whatever an earlier daemon did not. */
  catchUp(): void {
    const known = this.#records().flatMap(({ used }) => used);
    if (known.length > 0) void this.#run({ known });
  }

  /** Copies these conversations soon. */
  schedule(conversations: ConversationRef[]): void {
    for (const { id, vendor, home } of conversations) this.#pending.set(id, { id, vendor, home });
    if (this.#pending.size > 0) this.#timer ??= setTimeout(() => void this.#run({}), DELAY_MS);
  }

  /**
   * Await this before a vendor is started in `home`. Claude Code deletes old transcripts when it starts, so this waits
   * until each one that is old enough has been copied. It refuses if one that Claude would delete cannot be copied.
   */
  async protect(home: { vendor?: string; path: string } | undefined): Promise<void> {
    if (home?.vendor !== 'claude') return;
    const claudeHome: Home = { vendor: 'claude', path: home.path };
    const exposed = await this.#uncopied(claudeHome, SHORTEST_RETENTION_MS / 2);
    if (exposed.length === 0) return;
    const known = exposed.map(({ id, vendor }) => ({ id, vendor, home: home.path }));
    const failure = await this.#run(isClaudeSetUp(home.path) ? { homes: [claudeHome] } : { known });
    const [doomed] = failure === undefined ? [] : await this.#uncopied(claudeHome, retentionMs(home.path));
    if (!doomed) return;
    throw new OctError(
      'failed',
      `Claude Code was not started, because it would delete ${doomed.path}, which oct could not copy. ${failure}`,
    );
  }

  /** Deletes the automatic copies of a removed session's conversations. A copy that the user asked for stays. */
  async release(conversations: ConversationRef[]): Promise<void> {
    if (conversations.length === 0) return;
    for (const { id } of conversations) this.#pending.delete(id);
    await this.#run({ release: conversations.map(({ id }) => id) });
  }

  /** Resolves once all that was scheduled has been copied. */
  async flush(): Promise<void> {
    await (this.#pending.size > 0 ? this.#run({}) : this.#lastJob);
  }

  /** The transcripts that oct answers for, that the archive lacks, and that have a file older than `ageMs`. */
  async #uncopied(home: Home, ageMs: number): Promise<Transcript[]> {
    const used = new Set(this.#records().flatMap((record) => record.used.map(({ id }) => id)));
    const everyOne = isClaudeSetUp(home.path);
    const released = new Marks('released', this.#env);
    const isOld = (file: string): boolean => Date.now() - (statOf(file)?.mtimeMs ?? Infinity) > ageMs;
    const pause = pacer();
    const found: Transcript[] = [];
    for (const transcripts of listHome(home)) {
      for (const transcript of transcripts.filter(({ id }) => everyOne || used.has(id))) {
        await pause();
        if (isKept(transcript.path, placeInArchive(transcript.path, home, this.#env))) continue;
        if (released.has(transcript.id) && !this.#pending.has(transcript.id)) continue;
        if (readableFilesOf(transcript).some(isOld)) found.push(transcript);
      }
      await pause();
    }
    return found;
  }

  /** Runs a job, together with all that is scheduled, after the jobs before it. Resolves with its error, if any. */
  #run(job: ArchiveJob): Promise<string | undefined> {
    const result = this.#lastJob.then(async () => {
      const used = [...this.#pending.values()];
      this.#pending.clear();
      clearTimeout(this.#timer);
      this.#timer = undefined;
      const { command, args } = ownProgram('oct-archive', 'auto');
      const input = JSON.stringify({ ...job, used });
      const run = await execa(command, args, { input, env: this.#env, extendEnv: false, cwd: '/', reject: false });
      if (!run.failed) return undefined;
      const failure = (run.stderr || run.shortMessage!).split('\n')[0]!;
      this.#log(`archive: ${failure}`);
      return failure;
    });
    this.#lastJob = result;
    return result;
  }
}

function readableFilesOf(transcript: Transcript): string[] {
  try {
    return filesOf(transcript);
  } catch {
    return [transcript.path];
  }
}
