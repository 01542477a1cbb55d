// Compares the day's totals with what the bank collected. It prints far more than a model should read.
import { total } from './total.mjs';

for (let order = 1; order <= 150; order++) {
  const item = { cents: 100 + order, quantity: order === 97 ? 3 : 1 };
  const [ours, banks] = [total([item]), item.cents * item.quantity];
  console.log(`order ${order}: we charged ${ours}, the bank has ${banks}${ours === banks ? '' : ' MISMATCH'}`);
}
