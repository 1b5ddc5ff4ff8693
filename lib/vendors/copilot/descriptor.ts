import type { Descriptor } from '../descriptor.js';

const LOGIN = /^((COPILOT_GITHUB|GH|GITHUB)_TOKEN|COPILOT_PROVIDER_(BASE_URL|API_KEY|BEARER_TOKEN))$/;

export const copilot: Descriptor = {
  label: 'Copilot CLI',
  protocol: 'acp',
  testedVersion: '1.0.102',
  homeVariable: 'COPILOT_HOME',
  defaultHome: '.copilot',
  conversationVariable: 'COPILOT_AGENT_SESSION_ID',
  markVariables: ['COPILOT_AGENT_SESSION_ID'],
  loginVariables: (env) => Object.keys(env).filter((name) => LOGIN.test(name)),
  providerVariables: /^COPILOT_(MODEL|OFFLINE|PROVIDER_\w+)$/,
  resumeArguments: (conversation) => ['--resume', conversation],
};
