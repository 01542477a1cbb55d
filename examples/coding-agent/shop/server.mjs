import { createServer } from 'node:http';
import { total } from './total.mjs';

createServer((request, response) => {
  const { cents, quantity } = Object.fromEntries(new URL(request.url, 'http://shop').searchParams);
  response.end(String(total([{ cents: Number(cents), quantity: Number(quantity) }])));
}).listen(8080, '127.0.0.1', () => console.log('The shop is on port 8080.'));
