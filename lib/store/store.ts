import { closeSync, openSync, unwatchFile, watchFile } from 'node:fs';
import { AttachmentTable } from './attachments.js';
import { AuditLog } from './audit.js';
import { Database, type Query } from './database.js';
import { EventLog } from './events.js';
import { FileGuard, type FileEvents } from './file-guard.js';
import { HomeTable } from './homes.js';
import { prepareCommits } from './journal-tables.js';
import { Journal } from './journal.js';
import { KeyTable } from './keys.js';
import { migrate, readFormat } from './migrations.js';
import { SecretTable } from './secrets.js';

export interface Store {
  journal: Journal;
  events: EventLog;
  keys: KeyTable;
  secrets: SecretTable;
  audit: AuditLog;
  homes: HomeTable;
  attachments: AttachmentTable;
  close(): Promise<void>;
}

const WATCH_MS = 500;

const SETTINGS = [
  // On macOS a plain fsync leaves the data in the drive's cache, where a power cut could damage the database.
  'PRAGMA fullfsync = ON',
  'PRAGMA checkpoint_fullfsync = ON',
  'PRAGMA journal_mode = WAL',
  // A commit survives any end of the process. Only a power cut can take the last ones, and it damages nothing.
  'PRAGMA synchronous = NORMAL',
  'PRAGMA journal_size_limit = 8388608',
  'PRAGMA foreign_keys = ON',
  'PRAGMA secure_delete = ON',
  'PRAGMA temp_store = MEMORY',
  // The first read creates the side files, which the guard must see.
  'SELECT count(*) FROM sqlite_schema',
];

interface StoreEvents extends FileEvents {
  /** A listener of the journal threw this. */
  onError: (error: unknown) => void;
}

const UNHEARD: StoreEvents = { onSavedAgain: () => {}, onLost: () => {}, onError: () => {} };

export async function openStore(file: string, listener: StoreEvents = UNHEARD): Promise<Store> {
  // SQLite would create it readable by all, and gives its side files the same mode.
  closeSync(openSync(file, 'a', 0o600));
  const database = await Database.open(file);
  const format = await readFormat(database, file);
  await applySettings(database.query);
  await migrate(database, format);
  await prepareCommits(database.query);
  const configure = (query: Query): Promise<void> => applySettings(query).then(() => prepareCommits(query));
  database.guardWith(new FileGuard(file, configure, listener));
  // Any use runs the guard. An idle daemon must notice too, as it alone still has what a deleted file held.
  const check = (): void => void database.exclusive(async () => {}).catch(() => {});
  const watched = [file, `${file}-wal`];
  for (const name of watched) watchFile(name, { interval: WATCH_MS, persistent: false }, check);
  return {
    journal: await Journal.load(database, listener.onError),
    events: new EventLog(database),
    keys: new KeyTable(database),
    secrets: new SecretTable(database),
    audit: new AuditLog(database),
    homes: await HomeTable.load(database),
    attachments: new AttachmentTable(database),
    close: () => {
      for (const name of watched) unwatchFile(name, check);
      return database.close();
    },
  };
}

async function applySettings(query: Query): Promise<void> {
  for (const setting of SETTINGS) await query(setting);
}
