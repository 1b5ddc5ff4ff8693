import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../protocol/errors.js';
import { DatabaseFiles, inodeOf, removeSideFiles } from './database-files.js';
import { StorageError, type Guard, type Query, type Reconnect } from './database.js';
import { timeStamp, writeSnapshot } from './snapshot.js';

const ATTEMPTS = 3;

export interface FileEvents {
  /** Called when the database was deleted and has been written again. */
  onSavedAgain(message: string): void;
  /** Called when the database can no longer be used. */
  onLost(message: string): void;
}

/**
 * Prevents commits to a file that the next daemon will not read. If the database was deleted, it is written again from
 * the open connection. If it was replaced, the new file is left alone and all further work is refused.
 */
export class FileGuard implements Guard {
  readonly #file: string;
  readonly #folderInode: bigint | undefined;
  readonly #configure: (query: Query) => Promise<void>;
  readonly #events: FileEvents;
  #files: DatabaseFiles;
  #refusal: StorageError | undefined;

  /** `configure` prepares a new connection. */
  constructor(file: string, configure: (query: Query) => Promise<void>, events: FileEvents) {
    this.#file = file;
    this.#folderInode = inodeOf(path.dirname(file));
    this.#configure = configure;
    this.#events = events;
    this.#files = new DatabaseFiles(file);
  }

  async before(query: Query, reconnect: Reconnect): Promise<void> {
    if (this.#refusal) throw this.#refusal;
    const { state } = this.#files;
    if (state === 'intact') return this.#files.renewMark(query);
    if (inodeOf(path.dirname(this.#file)) !== this.#folderInode) this.#refuse('was removed together with its folder');
    if (state === 'replaced') this.#refuse(`was replaced. ${await this.#saveOldDatabase(query)}`);

    const staging = `${this.#file}.saving`;
    fs.rmSync(staging, { force: true });
    // If this fails, as on a full disk, the connection still holds everything and the next use tries again.
    await writeSnapshot(query, staging).catch((error: unknown) => {
      throw new StorageError('failed', `${this.#file} was deleted, and cannot be saved again: ${messageOf(error)}`);
    });
    // The database may be deleted again while it is reopened, so the snapshot is kept until reopening succeeds.
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#reopen(staging, query, reconnect);
        break;
      } catch (error) {
        if (attempt === ATTEMPTS) this.#refuse(`was deleted (${messageOf(error)}). Its data is in ${staging}`);
      }
    }
    fs.rmSync(staging, { force: true });
    this.#events.onSavedAgain(`${this.#file} was deleted while the daemon was running, and has been saved again`);
  }

  after(): void {
    this.#files.checkMark();
  }

  async #reopen(snapshot: string, query: Query, reconnect: Reconnect): Promise<void> {
    const copy = `${snapshot}.copy`;
    fs.copyFileSync(snapshot, copy, fs.constants.COPYFILE_FICLONE);
    const inode = inodeOf(copy);
    await reconnect(() => {
      this.#files.close();
      removeSideFiles(this.#file);
      fs.renameSync(copy, this.#file);
    });
    await this.#configure(query);
    this.#files = new DatabaseFiles(this.#file);
    if (inodeOf(this.#file) !== inode) throw new Error('it keeps being deleted');
    await this.#files.renewMark(query);
  }

  /** Saves the data of this connection under another name. Returns a sentence that tells the user where it is. */
  async #saveOldDatabase(query: Query): Promise<string> {
    const copy = `${this.#file}.replaced-${timeStamp()}`;
    const saved = await writeSnapshot(query, copy).then(
      () => true,
      () => false,
    );
    this.#files.moveSideFiles(copy);
    if (saved) removeSideFiles(copy);
    return saved ? `The old database is in ${copy}` : 'The old database could not be saved';
  }

  #refuse(what: string): never {
    this.#refusal = new StorageError('failed', `${this.#file} ${what}. The daemon is stopping; try again.`);
    this.#events.onLost(this.#refusal.message);
    throw this.#refusal;
  }
}
