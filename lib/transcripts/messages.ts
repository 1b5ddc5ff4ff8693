// This file is deleted once its callers use the catalog.
import type { VendorConversation } from '../protocol/sessions.js';
import type { BranchCache } from './branch-cache.js';
import { catalog } from './conversations.js';
import * as reader from './read-messages.js';

export { readContextSize as readContext } from './tail.js';
export type Place = reader.FilePosition;
export const readMessages = reader.readMessages.bind(undefined, catalog);
export const readTakenBack = reader.readAbandoned.bind(undefined, catalog);
export async function* readAllBranches(
  conversation: VendorConversation,
  from: Place | undefined,
  branches: BranchCache,
  cameEarlier: (id: string) => boolean,
): AsyncGenerator<reader.LocatedEntry & { place?: Place }> {
  for await (const located of reader.readAllBranches(catalog, conversation, { from, branches, cameEarlier }))
    yield { ...located, place: located.position };
}
