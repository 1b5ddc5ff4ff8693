import { render } from 'preact';
import { App } from './app.js';
import { signIn, watchSignIn } from './client/sign-in.js';
import { SignedOut } from './signed-out.js';
import { takeLink } from './state/address.js';
import { startChat } from './state/chat.js';
import { applyTheme } from './state/theme.js';

async function start(root: Element): Promise<void> {
  applyTheme();
  watchSignIn();
  const { code, session } = takeLink();
  const problem = await signIn(code);
  render(problem === undefined ? <App chat={startChat(session)} /> : <SignedOut reason={problem} />, root);
}

void start(document.querySelector('#page')!);
