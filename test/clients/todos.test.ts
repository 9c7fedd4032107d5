import { expect, test } from 'vitest';
import { PROJECT } from '../support/rig.ts';
import { clientRepo, drive, say, sendBacksIn, shell } from './drive.ts';

const TASKS = ['Sort the apples', 'Count the pears', 'Weigh the plums'];

/** For tools that are given the whole list each time. */
function wholeList(tool, listKey, textKey, more = {}) {
  const complete = (done) => {
    const items = TASKS.map((text, index) => ({
      [textKey]: text,
      status: index < done ? 'completed' : 'pending',
      ...more,
    }));
    return { tool, input: { [listKey]: items } };
  };
  return { create: [complete(0)], complete };
}

const sql = (query) => ({ tool: 'sql', input: { description: 'The list', query } });

/** The calls that make the list, and the call that completes its nth item. */
const LISTS = {
  claude: {
    create: TASKS.map((subject) => ({ tool: 'TaskCreate', input: { subject, description: subject } })),
    complete: (nth) => ({ tool: 'TaskUpdate', input: { taskId: String(nth), status: 'completed' } }),
  },
  codex: wholeList('update_plan', 'plan', 'step'),
  gemini: wholeList('write_todos', 'todos', 'description'),
  opencode: wholeList('todowrite', 'todos', 'content', { priority: 'high' }),
  copilot: {
    create: TASKS.map((title, index) => sql(`INSERT INTO todos (id, title) VALUES ('t${index + 1}', '${title}')`)),
    complete: (nth) => sql(`UPDATE todos SET status = 'done' WHERE id = 't${nth}'`),
  },
  pi: {
    create: TASKS.map((text) => ({ tool: 'todo', input: { action: 'add', text } })),
    complete: (id) => ({ tool: 'todo', input: { action: 'toggle', id } }),
  },
};

const lastSendBack = (request) => request.split('[agentguard] ').at(-1).slice(0, 600);

test.each(Object.keys(LISTS))('%s finishes a three-item list after stopping early', async (client) => {
  const { create, complete } = LISTS[client];
  const script = [...create, ...[1, 2, 3].flatMap((nth) => [complete(nth), say(`Item ${nth} is done.`)])];
  const { requests, output } = await drive(clientRepo(client), client, script);

  const afterList = requests.slice(create.length);
  expect(sendBacksIn(afterList), output).toEqual([0, 0, 1, 1, 2, 2]);
  expect(lastSendBack(afterList[2])).toContain(TASKS[1]);
  expect(lastSendBack(afterList[4])).toContain(TASKS[2]);
});

test.each(['claude', 'codex', 'pi'])('%s is let go when it is stuck', async (client) => {
  const { create } = LISTS[client];
  const script = [...create, ...Array.from({ length: 10 }, () => say('I am on it.'))];
  const { requests, output } = await drive(clientRepo(client), client, script);

  const sendBacks = requests.length - create.length - 1;
  expect(sendBacks, output).toBeGreaterThanOrEqual(1);
  expect(sendBacks, output).toBeLessThanOrEqual(3);
  if (client === 'pi') expect(output).toContain(TASKS[2]);
});

test.each([
  ['alone', 'none'],
  ["beside the project's extension", 'pi'],
])("loads from pi's packages setting %s, with one message for todos and checks", async (_, agents) => {
  const { create, complete } = LISTS.pi;
  const script = [
    create[0],
    shell('pi', 'echo 2 > src/a.js'),
    say('Done.'),
    complete(1),
    shell('pi', 'node_modules/.bin/agentguard verify'),
    say('Done now.'),
  ];
  const { requests, output } = await drive(clientRepo(agents), 'pi', script, { piPackages: [PROJECT] });

  expect(sendBacksIn(requests), output).toEqual([0, 0, 0, 1, 1, 1]);
  expect(lastSendBack(requests[3])).toContain(TASKS[0]);
  expect(lastSendBack(requests[3])).toContain('Changed: src/a.js');
});
