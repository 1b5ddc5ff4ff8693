import type { Descriptor } from '../descriptor.js';

const LOGIN = /^(GEMINI_API_KEY|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_PROJECT|GENAI_USE_\w+|\w+_BASE_URL))$/;

export const gemini: Descriptor = {
  label: 'Gemini CLI',
  protocol: 'acp',
  testedVersion: '0.72.0',
  homeVariable: 'GEMINI_CLI_HOME',
  homeSubfolder: '.gemini',
  defaultHome: '.gemini',
  markVariables: ['GEMINI_CLI'],
  childVariables: /^GEMINI_CLI_(IN_SHELL|NO_RELAUNCH)$/,
  loginVariables: (env) => Object.keys(env).filter((name) => LOGIN.test(name)),
  resumeArguments: (conversation) => ['--resume', conversation],
  retentionDays: { default: 30, least: 1 },
};
