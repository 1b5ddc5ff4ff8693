import { vendorHome } from '../config/paths.js';
import { asString, type Json } from '../protocol/json.js';
import { VENDORS } from '../protocol/sessions.js';
import { DESCRIPTORS } from '../vendors/descriptors.js';
import { conversationOfParent } from './hook-conversations.js';

/** Returns a function that says which vendor conversation an MCP tool call comes from, given the call's `_meta`. */
export function followConversation(env: NodeJS.ProcessEnv): (meta: Json) => string | undefined {
  if (env.OCT_CONVERSATION_FROM === 'hook') return conversationOfParent;
  const [ofProcess] = VENDORS.flatMap((vendor) => {
    const { conversationVariable } = DESCRIPTORS[vendor];
    const first = conversationVariable && env[conversationVariable];
    return first ? (DESCRIPTORS[vendor].followConversation?.(vendorHome(vendor, env), first) ?? (() => first)) : [];
  });
  // oct's own plugins name the conversation in each call.
  return (meta) =>
    asString(meta['oct/conversation']) ||
    VENDORS.map((vendor) => DESCRIPTORS[vendor].conversationOfCall?.(meta)).find(Boolean) ||
    ofProcess?.();
}
