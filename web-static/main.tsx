import { render } from 'preact';
import { App } from './app.js';
import { signIn, watchSignIn } from './client/sign-in.js';
import { watchForUpgrades } from './install/events.js';
import { followKeyboard } from './install/keyboard.js';
import { registerWorker } from './install/registration.js';
import { SignedOut } from './signed-out.js';
import { takeCode } from './state/address.js';
import { startChat } from './state/chat.js';
import { applyTheme } from './state/theme.js';

async function start(root: Element): Promise<void> {
  applyTheme();
  watchSignIn();
  followKeyboard();
  registerWorker();
  const problem = await signIn(takeCode());
  render(problem === undefined ? <App chat={startChat()} /> : <SignedOut reason={problem} />, root);
  // This comes last, because a reload must not interrupt the exchange of a sign-in code.
  watchForUpgrades();
}

void start(document.querySelector('#page')!);
