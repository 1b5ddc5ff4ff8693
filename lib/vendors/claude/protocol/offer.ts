// The commands, skills and models that Claude Code lists in its answer to `initialize`.
import path from 'node:path';
import { vendorHome } from '../../../config/paths.js';
import { isRemote, modificationTimes } from '../../../engines/cli/offers.js';
import { withParents } from '../../../engines/cli/trust.js';
import type { Inquiry, Offer } from '../../../engines/engine.js';
import { asList, asObject, asObjects, asString, type Json } from '../../../protocol/json.js';
import { inquireOfClaude } from './inquiry.js';
import { readSettings } from './settings.js';
import { distrustArguments } from './trust.js';

/**
 * Of the built-in commands, oct offers these and the bundled skills, which have a `menuDescription`. The others change
 * what oct keeps track of, such as the model or the conversation, or belong to Claude Code's own terminal UI.
 */
const BUILT_IN = new Set(['init', 'review', 'code-review', 'security-review', 'deep-research', 'context', 'usage']);
/** Full model ids, and the aliases that the list leaves out. */
const UNLISTED_MODELS = /^(claude-([\d.-]+-)?[a-z]+-\d[\w.@-]*|opusplan|best|opus|sonnet|haiku|fable)(\[\w+\])?$/i;

export async function readOffer(inquiry: Inquiry): Promise<Offer> {
  const answer = await inquireOfClaude<Json>(inquiry, ['--no-session-persistence'], (io) => {
    io.write({ type: 'control_request', request_id: 'offer', request: { subtype: 'initialize' } });
    return ({ type, response }) => {
      if (type === 'control_response') io.finish(asObject(asObject(response).response));
    };
  });
  const settings = readSettings(inquiry, inquiry.config.args ?? []);
  const env = { ...inquiry.env, ...settings.env, ...inquiry.overrides };
  const url = asString(env.ANTHROPIC_BASE_URL);
  const { apiProvider = 'firstParty' } = asObject(answer.account);
  return {
    commands: asObjects(answer.commands).filter(isOffered).map(readCommand),
    models: asObjects(answer.models).map(({ value, displayName, supportedEffortLevels }) => ({
      name: asString(value),
      label: asString(displayName) || undefined,
      efforts: asList(supportedEffortLevels).map(asString),
    })),
    acceptsOtherModels:
      apiProvider !== 'firstParty' ||
      'ANTHROPIC_BASE_URL' in inquiry.overrides ||
      'ANTHROPIC_BASE_URL' in settings.env ||
      (isRemote(url) && new URL(url).hostname !== 'api.anthropic.com'),
    unlistedModels: UNLISTED_MODELS,
    defaultModel: asString(env.ANTHROPIC_MODEL) || settings.model || 'default',
  };
}

export function offerVersion(inquiry: Inquiry): string {
  const folders = [
    vendorHome('claude', inquiry.env),
    ...withParents(inquiry.cwd).map((each) => path.join(each, '.claude')),
  ];
  const files = folders.flatMap((folder) =>
    ['commands', 'skills', 'settings.json'].map((name) => path.join(folder, name)),
  );
  return `${distrustArguments(inquiry).join()} ${modificationTimes(files)}`;
}

function isOffered({ builtin, menuDescription, name }: Json): boolean {
  return !builtin || menuDescription !== undefined || BUILT_IN.has(asString(name));
}

function readCommand({ name, description, menuDescription, argumentHint }: Json): Offer['commands'][number] {
  return {
    name: asString(name),
    description: asString(menuDescription) || asString(description),
    argumentHint: asString(argumentHint) || undefined,
  };
}
