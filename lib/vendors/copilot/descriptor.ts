import type { Descriptor } from '../descriptor.js';

export const copilot: Descriptor = {
  label: 'Copilot CLI',
  testedVersion: '1.0.102',
  homeVariable: 'COPILOT_HOME',
  defaultHome: '.copilot',
  conversationVariable: 'COPILOT_AGENT_SESSION_ID',
  markVariables: ['COPILOT_AGENT_SESSION_ID'],
  loginVariables: () => [],
  resumeArguments: (conversation) => ['--resume', conversation],
};
