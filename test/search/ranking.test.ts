import * as fc from 'fast-check';
import { customTool, functionTool, searchTools, toolNamespace } from 'turnloop';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { hasShared, readShared } from '../support/shared.ts';

const fullName = ({ namespace, name }) => (namespace ? `${namespace}.${name}` : name);
const find = (tools, query, options) => searchTools(tools, query, options).map(fullName);
const execute = () => '';
const OTHERS = [
  { name: 'get_weather', description: 'The forecast for a city.' },
  { name: 'send_mail', description: 'Sends a message to an address.' },
];

describe('what is matched', () => {
  const object = (properties) => ({ type: 'object', properties });
  test.each([
    ['a stem', { name: 'refund' }, 'refunds'],
    ['camel case', { name: 'parseHTTPHeaders' }, 'http'],
    ['a namespace', { name: 'go', namespace: 'billing' }, 'bills'],
    ['a description', { description: 'Cancels subscriptions.' }, 'cancelling a subscription'],
    ['a parameter', { parameters: object({ trackingNumber: {} }) }, 'track'],
    [
      'a nested description',
      { parameters: object({ a: { items: { anyOf: [{ description: 'A postcode.' }] } } }) },
      'postcode',
    ],
    ['a definition', { parameters: { $defs: { A: object({ iban: {} }) } } }, 'IBAN'],
    ['an enum value', { parameters: object({ a: { enum: ['Tango'] } }) }, 'tango'],
    ['a number', { description: 'Explains error 4012.' }, '4012'],
    ['another verb for the operation', { name: 'delete' }, 'remove'],
    ['a typo', { name: 'calendar' }, 'calender'],
    ['a query without accents', { description: 'Réserver un hôtel.' }, 'hotel'],
    ['decomposed accents', { description: 'Un café.' }, 'CAFE\u0301'],
    ['ß', { description: 'Straße' }, 'STRASSE'],
    ['Polish', { description: 'Łódź' }, 'lodz'],
    ['a compound', { description: 'Die Rechnungsnummer.' }, 'Rechnung'],
    ['full-width letters', { description: 'PDF' }, 'ｐｄｆ'],
    ['Russian inflection', { description: 'Оформить возврат заказа' }, 'возвраты'],
    ['Greek', { description: 'Επιστροφή χρημάτων' }, 'ΕΠΙΣΤΡΟΦΗ'],
    ['Arabic with vowel marks', { description: 'إصدار فاتورة' }, 'فَاتُورَة'],
    ['Hindi', { description: 'मौसम की जानकारी' }, 'आज का मौसम'],
    ['Chinese', { description: '为订单办理退款' }, '我想申请退款'],
    ['one Chinese character', { description: '查询税率' }, '税'],
    ['Latin within Chinese', { description: '导出PDF文件' }, 'pdf'],
    ['Japanese', { description: 'ホテルを予約します' }, 'ホテルの予約をしたい'],
    ['Korean with particles', { description: '주문을 환불합니다' }, '환불 요청'],
    ['Thai', { description: 'คืนเงินให้ลูกค้า' }, 'ฉันต้องการคืนเงิน'],
  ])('%s', (_what, fields, query) => {
    const wanted = { name: 'x1', ...fields };
    expect(searchTools([...OTHERS, wanted], query)).toEqual([wanted]);
  });

  test.each([
    ['查询城市的天气预报', '为订单办理退款', '北京今天的天气'],
    ['天気予報を取得します', '注文を返金します', '明日の天気を教えて'],
    ['ตรวจสอบสภาพอากาศ', 'ตรวจสอบคำสั่งซื้อ', 'อากาศวันนี้'],
  ])('%s is told from %s', (right, wrong, query) => {
    const tools = [
      { name: 'wrong', description: wrong },
      { name: 'right', description: right },
    ];
    expect(find(tools, query)[0]).toBe('right');
  });

  test.each(['', '  ', '?!', 'the of and', 'giraffe', 'constructor __proto__'])('%j finds nothing', (query) => {
    expect(find(OTHERS, query)).toEqual([]);
  });

  test('tools from the factories are given back as they are, and namespaces as their members', () => {
    const ship = functionTool({ name: 'ship', parameters: z.object({ postcode: z.string() }), execute });
    const sql = customTool({ name: 'sql', description: 'Queries the warehouse.', execute });
    const billing = toolNamespace({
      name: 'billing',
      description: 'Invoices.',
      tools: [functionTool({ name: 'pay', execute })],
    });
    const tools = [ship, sql, billing];
    expect(searchTools(tools, 'postcode')[0]).toBe(ship);
    expect(searchTools(tools, 'warehouse')[0]).toBe(sql);
    expect(searchTools(tools, 'invoice')[0]).toBe(billing.tools[0]);
  });
});

describe('order', () => {
  test('a name counts for more than a description, and that for more than a parameter', () => {
    const tool = (name, description, key) => ({ name, description, parameters: { properties: { [key]: {} } } });
    const tools = [tool('a1', 'other', 'ticket'), tool('b1', 'ticket', 'other'), tool('ticket_1', 'other', 'other')];
    expect(find(tools, 'tickets')).toEqual(['ticket_1', 'b1', 'a1']);
  });

  const tools = [
    { name: 'audit', description: 'Checks billing, billing refund, crm and do_it.' },
    ...['refund', 'invoice', 'charge'].map((name) => ({ namespace: 'billing', name })),
    ...['refund', 'contact'].map((name) => ({ namespace: 'crm', name })),
    { name: 'do_it' },
  ];
  test.each([
    ['crm.refund', ['crm.refund']],
    ['crm__refund', ['crm.refund']],
    ['do_it', ['do_it']],
    [' Billing ', ['billing.refund', 'billing.invoice', 'billing.charge']],
    ['billing, crm', ['billing.refund', 'crm.refund']],
  ])('the exact name %j comes first', (query, expected) => {
    expect(find(tools, query, { limit: expected.length })).toEqual(expected);
  });

  test('ties keep the order of the list, and five is the default limit', () => {
    const twins = Array.from({ length: 30 }, (_, n) => ({ name: `t${n}`, description: 'Prints a label.' }));
    expect(find(twins, 'label')).toEqual(['t0', 't1', 't2', 't3', 't4']);
    expect(find(twins, 'label', { limit: Infinity })).toHaveLength(30);
  });

  test('for any text, a smaller limit gives the start of a larger one, without repeats', async () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.lorem());
    const lists = fc.array(fc.record({ name: text, description: text }), { maxLength: 40, size: 'max' });
    const property = fc.property(lists, text, fc.nat(6), (list, query, limit) => {
      const all = searchTools(list, query, { limit: 100 });
      expect(new Set(all).size).toBe(all.length);
      expect(searchTools(list, query, { limit })).toEqual(all.slice(0, limit));
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

describe('the index', () => {
  test('is built once for a list', () => {
    let reads = 0;
    const parameters = {
      get properties() {
        reads++;
        return { city: {} };
      },
    };
    const tools = [{ name: 'weather', parameters }];
    find(tools, 'city');
    const afterFirst = reads;
    expect(find(tools, 'cities')).toEqual(['weather']);
    expect(reads).toBe(afterFirst);
  });

  test('follows changes to the list, to a tool and to a group', () => {
    const group = { name: 'zoo', tools: [] };
    const tools = [...OTHERS, group];
    expect(find(tools, 'giraffe')).toEqual([]);
    tools.push({ name: 'a1', description: 'giraffe' });
    expect(find(tools, 'giraffe')).toEqual(['a1']);
    tools[3] = { name: 'b1', description: 'giraffe' };
    expect(find(tools, 'giraffe')).toEqual(['b1']);
    tools[3].description = 'zebra';
    expect(find(tools, 'giraffe')).toEqual([]);
    tools.pop();
    expect(find(tools, 'zebra')).toEqual([]);
    group.tools.push({ name: 'zebra_1' });
    expect(find(tools, 'zebra')).toEqual(['zebra_1']);
  });

  test('takes a circular schema and a very long word', () => {
    const parameters = { properties: { leaf: {} } };
    parameters.properties.self = parameters;
    expect(find([{ name: 'tree', description: 'ab'.repeat(500_000), parameters }], 'leaf')).toEqual(['tree']);
  });
});

test.each([
  [() => searchTools('query', []), /an array of tools/],
  [() => searchTools([{}], 'a'), /without a "name"/],
  [() => searchTools([], 'a', { limit: -1 }), /"limit" must be/],
  [() => searchTools([], 'a'.repeat(100_001)), /more than 100000 characters/],
  [() => searchTools([{ name: 'server', tools: async () => [] }], 'a'), /cannot wait for the tools of "server"/],
])('bad input is refused: %#', (search, message) => {
  expect(search).toThrow(message);
});

test.runIf(hasShared)('recall@5 on the public queries is at least 90%', () => {
  const [catalog, queries] = [readShared('tool-search/catalog.json'), readShared('tool-search/queries.json')];
  const hits = queries.filter(({ query, expected }) => find(catalog, query).some((name) => expected.includes(name)));
  expect(hits.length / queries.length).toBeGreaterThanOrEqual(0.9);
  for (const tool of catalog) expect(searchTools(catalog, fullName(tool))[0]).toBe(tool);
});
