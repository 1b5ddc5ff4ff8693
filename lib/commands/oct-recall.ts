import { resolve } from 'node:path';
import type { Client } from '../client/connect.js';
import { EXIT, type ExitCode, OctError } from '../protocol/errors.js';
import { rehearse, renderHits } from '../protocol/hit-text.js';
import { LIMITS } from '../protocol/limits.js';
import { inOwnZone, parseQuery } from '../protocol/query.js';
import type { RecallScope } from '../protocol/recall.js';
import { RECALL_OPTIONS, type RecallOptions } from './recall/options.js';
import { conversationRows, hitStyle, withProgress } from './recall/printing.js';
import { defineCommand } from './shell/command.js';
import { namedSession, pickSession, reachDaemon } from './shell/daemon.js';
import { workspacePath } from './shell/options.js';
import { print, tell } from './shell/output.js';

export const command = defineCommand({
  name: 'oct-recall',
  summary: 'Search all that an agent saw and said, compacted or not',
  words: '[WORDS]',
  endsWithReader: true,
  options: RECALL_OPTIONS,
  async run(options, words) {
    const { session, cwd, all, file, show, context, offset } = options;
    if ([session, cwd, all, file].filter((scope) => scope !== undefined).length > 1) {
      throw new OctError('invalid', 'Give only one of --session, --cwd, --all and --file.');
    }
    if (show === undefined && (context ?? offset) !== undefined) {
      throw new OctError('invalid', '--context and --offset go with --show ID; search first, for the id.');
    }
    const query = await queryOf([...(options.query ?? []), ...words]);
    const client = await reachDaemon(options);
    return show === undefined ? search(client, query, options) : showInFull(client, show, query, options);
  },
});

/** Among several arguments, one with a space in it was quoted as a phrase, and the shell took the quotes. */
async function queryOf(words: string[]): Promise<string> {
  if (words.length === 1 && words[0] === '-') {
    return (await (await import('./shell/input.js')).readStdinText(LIMITS.messageBytes, 'A query')).trim();
  }
  return words.map((word) => (words.length > 1 && /^[^"“”]*\s[^"“”]*$/.test(word) ? `"${word}"` : word)).join(' ');
}

async function scopeOf(client: Client, { session, cwd, all, file, helpers }: RecallOptions): Promise<RecallScope> {
  if (file !== undefined) return { file: resolve(file), helpers };
  if (cwd !== undefined) return { cwd: workspacePath(cwd), helpers };
  return all ? { all, helpers } : { session: await pickSession(client, session), helpers };
}

async function search(client: Client, q: string, options: RecallOptions): Promise<ExitCode> {
  const { kind, tool, failed, compacted, since, until, before, brief, list, json, color } = options;
  const filters = inOwnZone({ kind, tool, failed, compacted, since, until });
  // A bad query is the first thing to hear of, even where there is no conversation.
  parseQuery({ q, ...filters });
  const scope = await scopeOf(client, options);
  const page = { limit: options.limit ?? (list ? LIMITS.hits : undefined), maxChars: options['max-chars'], before };
  const request = { ...scope, ...filters, ...page, q, brief, perConversation: list };
  const searching = withProgress((progress) => client.channel.request('recall.search', request, progress));
  const style = hitStyle(color, q, scope.session === undefined);
  rehearse(style);
  const { results, transcriptFound, notice, next } = await searching;

  if (results.length > 0) {
    if (json) print(results.map((hit) => JSON.stringify(hit)).join('\n'));
    else if (list) print(conversationRows(results));
    else print(renderHits(results, style));
  } else if (transcriptFound) {
    tell(
      scope.session && !client.ownSession
        ? 'Nothing matches here; --all searches every conversation.'
        : 'Nothing matches.',
    );
  }
  if (notice) tell(notice);
  if (next) tell(`There are more: repeat with --before ${next}`);
  return results.length > 0 ? EXIT.done : EXIT.failed;
}

/** An id may come from a search with --all or --helpers, and nobody should have to say so twice. */
async function showInFull(client: Client, id: string, query: string, options: RecallOptions): Promise<void> {
  const scopes = [() => scopeOf(client, { ...options, helpers: true })];
  const said = options.cwd ?? options.all ?? options.file ?? namedSession(client, options.session);
  if (said === undefined) scopes.push(async () => ({ all: true, helpers: true }));
  await (await import('./recall/show.js')).showHit(client, id, scopes, options, hitStyle(options.color, query, true));
}
