import { userHome } from '../../config/paths.js';
import { stripControls } from '../../protocol/plain-text.js';

export function shortPath(path: string): string {
  const home = userHome();
  return stripControls(`${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path);
}
