import type { Descriptor } from '../descriptor.js';

export const gemini: Descriptor = {
  label: 'Gemini CLI',
  testedVersion: '0.72.0',
  homeVariable: 'GEMINI_CLI_HOME',
  homeSubfolder: '.gemini',
  defaultHome: '.gemini',
  markVariables: ['GEMINI_CLI'],
  childVariables: /^GEMINI_CLI_(IN_SHELL|NO_RELAUNCH)$/,
  loginVariables: () => [],
  resumeArguments: (conversation) => ['--resume', conversation],
  retentionDays: { default: 30, least: 1 },
};
