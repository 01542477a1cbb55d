export { knownPrices } from './known-prices.ts';
