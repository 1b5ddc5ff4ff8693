import type { Descriptor } from '../descriptor.js';

export const pi: Descriptor = {
  label: 'pi',
  testedVersion: '0.74.2',
  homeVariable: 'PI_CODING_AGENT_DIR',
  defaultHome: '.pi/agent',
  markVariables: [],
  loginVariables: () => [],
  resumeArguments: (conversation) => ['--session', conversation],
};
