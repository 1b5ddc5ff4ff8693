import { isLiteral, isPasswordLike } from './likeness.js';
import type { Rule } from './rule.js';
import { secretValue } from './value.js';

/** Matches a command's arguments. It stops at the next command, where `-p` and `-u` may mean something else. */
const ARGUMENTS = /(?= )(?:[^\n|;&]|(?<!&)&(?![& ])|(?<=\\\r?)\n){0,190}?/.source;

const PASSWORD_OPTIONS = [
  `curl${ARGUMENTS} (?:-[a-zA-Z]{0,4}u ?|--user )(?<quote>\\\\?["'])?[\\w.@+-]{1,64}:`,
  `(?:mysql|mariadb)[a-z-]{0,8}${ARGUMENTS} -p`,
  `(?:docker|podman|registry|az) login${ARGUMENTS} -p ?`,
  `redis-cli${ARGUMENTS} -a `,
  'sshpass -p ?',
];

/** `curl -u admin:PASSWORD`, `mysql -pPASSWORD`, `docker login -p PASSWORD` */
export const passwordOption: Rule = {
  openings: ['curl', 'mysql', 'mariadb', 'docker', 'podman', 'registry', 'az ', 'redis-cli', 'sshpass'],
  label: new RegExp(PASSWORD_OPTIONS.join('|'), 'y'),
  secrets(text, start, { groups }) {
    const quote = groups?.quote;
    if (quote === undefined) return secretValue(text, start, isLiteral);
    // In `curl -u 'user:password'`, the password ends at the closing quote.
    const [password = '', ...rest] = text.slice(start, start + 256).split(quote);
    const isSecret = rest.length > 0 && !password.includes('\n') && isLiteral({ text: password });
    return isSecret ? [{ start, end: start + password.length }] : [];
  },
};

/** SQL's `PASSWORD 'value'` and `IDENTIFIED BY 'value'`, and `login me password value` in a .netrc file */
export const passwordKeyword: Rule = {
  openings: ['password', 'with', 'encrypted', 'identified', 'login'],
  label:
    /(?:PASSWORD|(?:with|encrypted) password|IDENTIFIED BY|identified by) (?=')|(login) \S{1,64}\s[\s+-]{0,8}password /y,
  secrets: (text, start, [, isNetrc]) => secretValue(text, start, isNetrc ? isPasswordLike : isLiteral),
};
