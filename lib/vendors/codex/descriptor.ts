import { asObject, asObjects, asString } from '../../protocol/json.js';
import type { Descriptor } from '../descriptor.js';

const LOGIN = /^(OPENAI_(API_KEY|BASE_URL|ORGANIZATION|PROJECT)|CODEX_(API_KEY|ACCESS_TOKEN))$/;

export const codex: Descriptor = {
  label: 'Codex',
  protocol: 'codex',
  testedVersion: '0.177.4',
  homeVariable: 'CODEX_HOME',
  defaultHome: '.codex',
  conversationVariable: 'CODEX_SESSION_ID',
  markVariables: ['CODEX_SESSION_ID', 'CODEX_THREAD_ID'],
  childVariables: /^CODEX_(SANDBOX\w*|CI)$/,
  loginVariables(env, readToml) {
    // Each provider that the user has added names the variable that holds its key.
    const providers = asObjects(Object.values(asObject(readToml('config.toml').model_providers)));
    return Object.keys(env).filter((name) => LOGIN.test(name) || providers.some(({ env_key }) => env_key === name));
  },
  resumeArguments: (conversation) => ['resume', conversation],
  // In a helper's call, `sessionId` names the root thread.
  conversationOfCall: ({ sessionId, threadId }) => asString(sessionId ?? threadId) || undefined,
};
