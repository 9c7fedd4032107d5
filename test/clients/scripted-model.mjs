// A model that plays a script, in the four wire formats that the clients speak.
import { createServer } from 'node:http';

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;

function anthropic({ say, tool, input }, id) {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const block = tool ? { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} } : { type: 'text', text: '' };
  const delta = tool
    ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    : { type: 'text_delta', text: say };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage };
  return [
    event('message_start', { message }),
    event('content_block_start', { index: 0, content_block: block }),
    event('content_block_delta', { index: 0, delta }),
    event('content_block_stop', { index: 0 }),
    event('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage }),
    event('message_stop', {}),
  ];
}

function responses({ say, tool, input }, id) {
  const call = { call_id: `call_${id}`, name: tool };
  const toolItem =
    typeof input === 'string'
      ? { type: 'custom_tool_call', ...call, input }
      : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
  const textItem = {
    type: 'message',
    id: `msg_${id}`,
    role: 'assistant',
    content: [{ type: 'output_text', text: say }],
  };
  const response = { id: `resp_${id}` };
  return [
    event('response.created', { response }),
    event('response.output_item.done', { item: tool ? toolItem : textItem }),
    event('response.completed', { response }),
  ];
}

function geminiReply({ say, tool, input }) {
  const parts = [tool ? { functionCall: { name: tool, args: input } } : { text: say }];
  return { candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] };
}

function chat({ say, tool, input }, id) {
  const call = {
    index: 0,
    id: `call_${id}`,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(input) },
  };
  const chunk = (delta, finish_reason) =>
    data({
      id: `c_${id}`,
      object: 'chat.completion.chunk',
      model: 'mock-1',
      choices: [{ index: 0, delta, finish_reason }],
    });
  return [
    chunk({ role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: say }) }, null),
    chunk({}, tool ? 'tool_calls' : 'stop'),
    'data: [DONE]\n\n',
  ];
}

const FORMATS = [
  [/\/v1\/messages$/, anthropic],
  [/\/responses$/, responses],
  [/:streamGenerateContent$/, (step) => [data(geminiReply(step))]],
  [/\/chat\/completions$/, chat],
];

/** Each request that offers tools gets the script's next step, and is kept in `requests`. Others get plain text. */
export async function startModel(script) {
  const requests = [];
  let replies = 0;
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request)).toString();
    const [path] = request.url.split('?');
    const [, format] = FORMATS.find(([pattern]) => pattern.test(path)) ?? [];
    if (!format || request.method !== 'POST') return void response.writeHead(404).end('{}');
    const isTurn = /"(name|functionDeclarations)"/.test(JSON.stringify(JSON.parse(body).tools ?? []));
    const step = isTurn ? (script[requests.push(body) - 1] ?? { say: 'The script is over.' }) : { say: 'A title' };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format(step, ++replies).join(''));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}
