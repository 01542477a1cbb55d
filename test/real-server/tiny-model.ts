// A 2 MB GGUF model for llama.cpp's server, in which one byte is one token.
// The next token depends only on the last one. Left free, the model says "OK". Under the grammar that the server
// derives from a tool's schema, it writes the shortest valid call.

const SPECIAL = ['<unk>', '<|im_start|>', '<|im_end|>', '<tool_call>\n{'];
const [END, CALL] = [2, 3];
const WIDTH = 288;
const byte = (character) => SPECIAL.length + character.charCodeAt(0);
const tokens = [
  ...SPECIAL,
  ...Array.from({ length: 256 }, (_, i) => `<0x${i.toString(16).toUpperCase().padStart(2, '0')}>`),
];

const TEMPLATE = `{%- if tools %}<|im_start|>system
You may call these functions:
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}Write each call as <tool_call>
{"name": <name>, "arguments": <object>}
</tool_call><|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/** How much the model wants `next` after `last`. Closing characters come first, so that every value ends soon. */
function liking(last, next) {
  if (last === byte('\n') && next === byte('O')) return 40;
  if (last === byte('O') && next === byte('K')) return 40;
  if (next === END) return 30;
  if (next === CALL) return last === byte('K') ? 25 : 0;
  if (next === byte('<') && last === byte('}')) return 25;
  const rank = Array.from('"}],:1', byte).indexOf(next);
  if (last === byte('1') && next === byte('1')) return 0;
  return rank >= 0 ? 20 - rank : next > byte(' ') && next <= byte('~') ? 5 : 1;
}

const matrix = (columns, rows, value = () => 0) => ({
  shape: rows === 1 ? [columns] : [columns, rows],
  data: Float32Array.from({ length: columns * rows }, (_, i) => value(i % columns, Math.floor(i / columns))),
});
const ones = () => matrix(WIDTH, 1, () => 1);
const tensors = {
  'token_embd.weight': matrix(WIDTH, tokens.length, (column, row) => Number(column === row)),
  'output_norm.weight': ones(),
  'output.weight': matrix(WIDTH, tokens.length, liking),
  'blk.0.attn_norm.weight': ones(),
  'blk.0.ffn_norm.weight': ones(),
  ...Object.fromEntries(['q', 'k', 'v', 'output'].map((name) => [`blk.0.attn_${name}.weight`, matrix(WIDTH, WIDTH)])),
  'blk.0.ffn_gate.weight': matrix(WIDTH, 32),
  'blk.0.ffn_up.weight': matrix(WIDTH, 32),
  'blk.0.ffn_down.weight': matrix(32, WIDTH),
};

const raw = (array) => Buffer.from(array.buffer);
const u32 = (n) => raw(Uint32Array.of(n));
const u64 = (n) => raw(BigUint64Array.of(BigInt(n)));
const f32 = (n) => raw(Float32Array.of(n));
const text = (s) => Buffer.concat([u64(Buffer.byteLength(s)), Buffer.from(s)]);
const list = (type, values) => [u32(9), u32(type), u64(values.length), ...values];
const [int, string, off] = [(n) => [u32(4), u32(n)], (s) => [u32(8), text(s)], [u32(7), Buffer.of(0)]];
const metadata = {
  'general.architecture': string('llama'),
  'llama.context_length': int(32768),
  'llama.embedding_length': int(WIDTH),
  'llama.block_count': int(1),
  'llama.feed_forward_length': int(32),
  'llama.attention.head_count': int(9),
  'llama.attention.layer_norm_rms_epsilon': [u32(6), f32(1e-6)],
  'tokenizer.ggml.model': string('llama'),
  'tokenizer.ggml.tokens': list(8, tokens.map(text)),
  'tokenizer.ggml.scores': list(
    6,
    tokens.map(() => f32(0)),
  ),
  'tokenizer.ggml.token_type': list(
    5,
    tokens.map((_, i) => u32(i === 0 ? 2 : i === CALL ? 4 : i < CALL ? 3 : 6)),
  ),
  'tokenizer.ggml.bos_token_id': int(1),
  'tokenizer.ggml.eos_token_id': int(END),
  'tokenizer.ggml.add_bos_token': off,
  'tokenizer.ggml.add_space_prefix': off,
  'tokenizer.chat_template': string(TEMPLATE),
};

let offset = 0;
const header = Buffer.concat([
  Buffer.from('GGUF'),
  u32(3),
  u64(Object.keys(tensors).length),
  u64(Object.keys(metadata).length),
  ...Object.entries(metadata).flatMap(([key, value]) => [text(key), ...value]),
  ...Object.entries(tensors).flatMap(([name, { shape, data }]) => [
    text(name),
    u32(shape.length),
    ...shape.map(u64),
    u32(0),
    u64((offset += data.byteLength) - data.byteLength),
  ]),
]);
const padding = Buffer.alloc(-header.length & 31);

export const tinyModel = Buffer.concat([header, padding, ...Object.values(tensors).map(({ data }) => raw(data))]);
