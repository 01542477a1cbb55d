import { searchTools } from 'turnloop';
import { expect, test } from 'vitest';

const wordy = Array.from({ length: 8 }, (_, n) => ({
  name: `get_user_details_for_account_${'abcdefgh'[n]}`,
  description: 'Please load this tool to get a user, send mail, refund billing or list details for the user.',
}));
const tools = [
  ...wordy,
  { name: 'get_user' },
  { name: 'sendMail' },
  { name: 'refund', namespace: 'billing' },
  { name: 'ping' },
  { name: 'list_pull_requests', description: 'Shows the open ones.' },
];
const namesFor = (query, limit) => searchTools(tools, query, { limit }).map(({ name }) => name);

test.each([
  ['get_user tool', ['get_user']],
  ['please load `GET_USER` for this user.', ['get_user']],
  ['load the details tool billing.refund.', ['refund']],
  ['load billing__refund for the user', ['refund']],
  ['ping the user for details', ['ping']],
  ['I need sendMail, then get_user(id)', ['sendMail', 'get_user']],
  ['list PRs', ['list_pull_requests']],
])('%j puts %j first', (query, names) => expect(namesFor(query, names.length)).toEqual(names));

test('a tool that is named twice comes once', () => {
  expect(namesFor('get_user or Get_User please', 5).filter((name) => name === 'get_user')).toHaveLength(1);
});

test.each(['请使用get_user工具', 'get_userを使って', 'get_user를 사용'])(
  'a name with no space beside it comes first: %s',
  (query) => {
    const users = [
      { name: 'get_user', description: 'Gets one.' },
      { name: 'get_user_list', description: `${query.replace('get_user', ' ')} get user` },
    ];
    expect(searchTools(users, query)[0].name).toBe('get_user');
  },
);
