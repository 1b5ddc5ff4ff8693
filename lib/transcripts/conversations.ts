// This file is deleted once its callers use the catalog.
import { type Home, type Transcript, TranscriptCatalog } from './catalog.js';

export const catalog = new TranscriptCatalog('');
export const findConversations = catalog.findConversations.bind(catalog);
export const listConversations = catalog.listConversations.bind(catalog);
export const transcriptsWhere = async (homes: Home[], test: (each: Transcript) => boolean): Promise<Transcript[]> =>
  (await catalog.list(homes)).select(test);
