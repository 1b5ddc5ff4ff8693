import { closeSync, openSync } from 'node:fs';
import { AttachmentTable } from './attachments.js';
import { AuditLog } from './audit.js';
import { Database } from './database.js';
import { EventLog } from './events.js';
import { HomeTable } from './homes.js';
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

const SETTINGS = [
  'PRAGMA journal_mode = WAL',
  // A commit survives any end of the process. Only a power cut can take the last ones, and it damages nothing.
  'PRAGMA synchronous = NORMAL',
  'PRAGMA journal_size_limit = 8388608',
  'PRAGMA foreign_keys = ON',
  'PRAGMA secure_delete = ON',
  'PRAGMA temp_store = MEMORY',
];

export async function openStore(file: string): Promise<Store> {
  // SQLite would create it readable by all, and gives its side files the same mode.
  closeSync(openSync(file, 'a', 0o600));
  const database = await Database.open(file);
  const format = await readFormat(database, file);
  for (const setting of SETTINGS) await database.query(setting);
  await migrate(database, format);
  return {
    journal: await Journal.load(database),
    events: new EventLog(database),
    keys: new KeyTable(database),
    secrets: new SecretTable(database),
    audit: new AuditLog(database),
    homes: await HomeTable.load(database),
    attachments: new AttachmentTable(database),
    close: () => database.close(),
  };
}
