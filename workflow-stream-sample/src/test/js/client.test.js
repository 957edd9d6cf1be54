// The chat's client module, installed from its tarball, under the real useChat in Chromium.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { launchChromium } from './browsers.js';
import { EVENTS, Network, QUESTION, askElsewhere } from './network.js';
import { APP, buildApp } from './packed-app.js';
import { AWKWARD, call, clientCall, data, fail, failWith, gate, question, result, text } from './script.js';
import { APP_URL, control, eventually, getJson } from './support.js';
import { Tab } from './tab.js';

const STOP = /^POST .*\/stop/;

let browser, files;

before(async () => {
  await control('startUp');
  files = { ...buildApp(), '/plain.js': { type: 'text/javascript', content: readFileSync('setups/without-react.js') } };
  browser = await launchChromium();
});

after(() => browser.close());

/** The React app on one chat. With `bare` options, a test calls the hook itself. */
async function open(t, { id = randomUUID(), bare } = {}) {
  const network = await Network.start(files);
  const tab = await Tab.open(browser, 'chromium');
  const { page } = tab;
  page.on('console', line => line.type() === 'error' && !/Failed to load/.test(line.text()) && tab.faults.push(line.text()));
  t.after(async () => {
    await page.close();
    network.close();
    assert.deepEqual(tab.faults, []);
  });
  await page.goto(`${network.url}/?${new URLSearchParams({ id, ...(bare && { bare: JSON.stringify(bare) }) })}`);
  const has = (expression, expected) => eventually(async () => assert.deepEqual(await page.evaluate(expression), expected));
  await (bare ? has('window.chat?.connection', 'live') : page.waitForSelector('input'));
  return {
    id,
    network,
    tab,
    page,
    has,
    shows: (...texts) => tab.reads('p', ...texts),
    posted: () => network.sent(QUESTION).map(({ body }) => JSON.parse(body)),
    /** Calls the hook, and does not wait for an answer's end. */
    call: (name, ...args) => page.evaluate((name, args) => void chat[name](...args), name, args),
    async ask(words) {
      if (bare) return this.call('sendMessage', { text: words });
      await page.$eval('input', (box, words) => ((box.value = words), box.form.requestSubmit()), words);
    },
  };
}

/** Resolves to a question of one line, which an input can hold. */
async function scripted(...plays) {
  const prompt = `Question ${randomUUID()}`;
  await control('script', prompt, plays);
  return prompt;
}

async function halfAnswered(app) {
  const { wait, open: finish, isCutOff } = gate();
  const prompt = await scripted([text('One'), text(' two'), wait, text(' three')]);
  await app.ask(prompt);
  await app.shows(prompt, 'One two');
  return { prompt, finish, isCutOff };
}

const timesAsked = async prompt => (await control('turns', prompt)).length;

test("the declarations fit the AI SDK's, and the manual's page", () => {
  const { status, stdout } = spawnSync('node_modules/.bin/tsc', ['-p', APP], { encoding: 'utf8' });

  assert.deepEqual([stdout, status], ['', 0]);
});

test("the package has the jar's version", () => {
  const { version } = JSON.parse(readFileSync(`${APP}/node_modules/workflow-stream-chat/package.json`));

  assert.equal(version, readFileSync('../../../pom.xml', 'utf8').match(/<version>(.*)</)[1]);
});

describe("the manual's page", { concurrency: 3 }, () => {
  test('has under 15 lines', () => {
    assert.ok(readFileSync('setups/react-page.jsx', 'utf8').trim().split('\n').length < 15);
  });

  test('goes on after a reload, without taking a word back', async t => {
    const app = await open(t);
    const { prompt, finish } = await halfAnswered(app);

    await app.tab.reloadWatching('.assistant');

    await app.shows(prompt, 'One two');
    await app.tab.reads('button', 'Stop');
    await finish();
    await app.shows(prompt, 'One two three');
    await app.tab.reads('button');
    assert.deepEqual(await app.tab.watched(), ['One two', 'One two three']);
  });

  test('shows and stops an answer that another device has asked for, and tells if a stop fails', async t => {
    const asking = await open(t);
    const watching = await open(t, { id: asking.id });
    const { prompt, isCutOff } = await halfAnswered(asking);
    await watching.shows(prompt, 'One two');
    const admit = watching.network.refuse(STOP, 403);
    await watching.page.click('button');
    await watching.tab.reads('output', 'The server answered 403.');
    admit();

    await watching.page.click('button');

    await eventually(async () => assert.ok(await isCutOff()));
    for (const app of [asking, watching]) await app.tab.reads('button');
    await asking.shows(prompt, 'One two');
  });

  test('edits an earlier question, on every device', async t => {
    const app = await open(t);
    const other = await open(t, { id: app.id });
    const [first, second, edited] = await Promise.all(['A', 'B', 'C'].map(answer => scripted([text(answer)])));
    await app.ask(first);
    await app.shows(first, 'A');
    await app.ask(second);
    await other.shows(first, 'A', second, 'B');
    await app.tab.reads('button');

    app.page.once('dialog', dialog => dialog.accept(edited));
    await app.page.click('.user', { count: 2 });

    for (const each of [app, other]) await each.shows(edited, 'C');
  });

  test('loads earlier messages until there are none', async t => {
    const id = randomUUID();
    const questions = Array.from({ length: 100 }, (_, number) => `Question ${number}`);
    await control('addQuestions', id, 100);
    const app = await open(t, { id });
    await app.shows(...questions.slice(50));
    await app.tab.reads('button', 'Earlier');

    await app.page.click('button');

    await app.shows(...questions);
    await app.tab.reads('button');
  });

  for (const [name, behind] of [
    ['response lags', QUESTION],
    ['events lag', EVENTS],
  ]) {
    test(`shows each word once if the ${name}`, async t => {
      const app = await open(t);
      await app.tab.reloadWatching('.assistant');
      await app.page.waitForSelector('input');
      const release = app.network.holdResponses(behind);
      const prompt = await scripted([text('One'), text(' two'), text(' three')]);

      await app.ask(prompt);
      await eventually(async () =>
        assert.equal((await getJson(`${APP_URL}/api/chat/${app.id}/messages`))[1]?.metadata.state, 'COMPLETED'),
      );
      await app.shows(prompt, ...(behind === QUESTION ? ['One two three'] : []));
      release();

      await app.shows(prompt, 'One two three');
      await app.tab.reads('button');
      await app.tab.assertOnlyGrew();
    });
  }

  test('repeats a question whose response is lost, and it is answered once', async t => {
    const app = await open(t);
    const release = app.network.holdResponses(EVENTS);
    const mend = app.network.loseResponses(QUESTION);
    const prompt = await scripted([text('Once')]);

    await app.ask(prompt);
    await eventually(() => assert.ok(app.posted().length > 2));
    mend();
    release();

    await app.shows(prompt, 'Once');
    await app.tab.reads('output', '');
    assert.equal(await timesAsked(prompt), 1);
  });
});

describe('the hook', { concurrency: 3 }, () => {
  test('sends only the question, which goes after a message that the page has not seen', async t => {
    const app = await open(t, { bare: {} });
    const [first, second] = await Promise.all([question([text('A')]), question([text('B')])]);
    await app.ask(first);
    await app.has('calls.length', 1);
    const release = app.network.holdResponses(EVENTS);
    await control('post', app.id, 'From a human');

    await app.call('sendMessage', { text: second }, { body: { model: 'small' } });
    await eventually(() => assert.equal(app.network.sent(QUESTION)[1]?.status, 200));
    release();

    await app.shows(first, 'A', 'From a human', second, 'B');
    assert.deepEqual(Object.keys(app.posted()[1]).sort(), ['id', 'message', 'model', 'trigger']);
  });

  test('has an edit refused if the page has missed a turn, and then shows that turn', async t => {
    const app = await open(t, { bare: {} });
    const prompt = await question([text('A')]);
    await app.ask(prompt);
    await app.has('calls.length', 1);
    const release = app.network.holdResponses(EVENTS);
    await control('post', app.id, 'Unseen');

    await app.page.evaluate(() => chat.sendMessage({ text: 'Edited', messageId: chat.messages[0].id }));
    release();

    await app.has('[chat.status, chat.error?.status]', ['error', 409]);
    await app.shows(prompt, 'A', 'Unseen');
  });

  test('regenerates once, though the request is repeated after its answer has ended', async t => {
    const app = await open(t, { bare: {} });
    const prompt = await question([text('First')], [text('Second')], [text('Third')]);
    await app.ask(prompt);
    await app.has('calls.length', 1);
    const release = app.network.holdResponses(EVENTS);
    const mend = app.network.loseResponses(QUESTION);

    await app.call('regenerate');
    await eventually(() => assert.ok(app.network.sent(QUESTION).some(({ status }) => status === 409)));
    mend();
    await eventually(() => assert.ok(app.network.sent(QUESTION).filter(({ status }) => status === 409).length > 1));
    release();

    await app.shows(prompt, 'Second');
    await app.has('[chat.status, calls.map(([name]) => name)]', ['ready', ['finish', 'finish']]);
  });

  test('replaces what a page has cut from its list, and keeps the messages that it has not loaded', async t => {
    const id = randomUUID();
    await control('addQuestions', id, 52);
    const app = await open(t, { id, bare: {} });
    const prompt = await question([text('A')]);

    await app.page.evaluate(text => (chat.setMessages([]), chat.sendMessage({ text })), prompt);

    await app.shows(prompt, 'A');
    await app.has('chat.hasEarlier', true);
    await app.call('loadEarlier');
    await app.shows('Question 0', 'Question 1', prompt, 'A');
  });

  test('shows each word once of a running answer that it loads among the earlier messages', async t => {
    const id = randomUUID();
    const [second, last] = [gate(), gate()];
    const prompt = await question([text('One'), second.wait, text(' two'), last.wait, text(' three'), gate().wait]);
    const isStored = words =>
      eventually(async () => {
        const [, answer] = await getJson(`${APP_URL}/api/chat/${id}/messages?limit=100`);
        assert.equal(answer.parts.at(-1)?.text, words);
      });
    await askElsewhere(id, prompt, 'anybody');
    await isStored('One');
    await control('addQuestions', id, 50);
    const app = await open(t, { id, bare: {} });
    const release = app.network.holdResponses(EVENTS);
    await second.open();
    await isStored('One two');

    await app.page.evaluate('chat.loadEarlier()');
    release();
    await last.open();

    await app.has('chat.messages[1].parts.at(-1).text', 'One two three');
  });

  test("runs a page's tool in the tab that asked, and sends only its result", async t => {
    const app = await open(t, { bare: {} });
    const other = await open(t, { id: app.id, bare: {} });
    const prompt = await question(
      [text('Where? '), data('progress', 'p', 1), clientCall('c', 'locate', { exact: true })],
      [text('There')],
    );

    await app.ask(prompt);

    for (const each of [app, other]) await each.shows(prompt, 'Where? There');
    await app.has('calls.map(([name]) => name)', ['data', 'tool', 'finish', 'finish']);
    await app.has('calls[1][1]', { toolName: 'locate', toolCallId: 'c', input: { exact: true } });
    await other.has('calls', []);
    assert.deepEqual(
      app
        .posted()
        .slice(1)
        .map(({ message }) => message.parts.map(part => part.output)),
      [['Paris']],
    );
  });

  test("runs a page's tool that an answer calls after a reload", async t => {
    const app = await open(t, { bare: {} });
    const { wait, open: goOn } = gate();
    const prompt = await question([text('Where? '), wait, clientCall('c', 'locate', {})], [text('There')]);
    await app.ask(prompt);
    await app.shows(prompt, 'Where? ');
    await app.page.reload();
    await app.has('window.chat?.status', 'streaming');

    await goOn();

    await app.shows(prompt, 'Where? There');
  });

  test('takes a failed step off the screen, and tells why an answer failed', async t => {
    const app = await open(t, { bare: {} });
    const [first, second] = [gate(), gate()];
    const prompt = await question([text('Bad'), first.wait, fail], [text('Good'), second.wait, failWith('TOO_LONG')]);
    await app.ask(prompt);
    await app.shows(prompt, 'Bad');

    await first.open();
    await app.shows(prompt, 'Good');
    await second.open();

    await app.has('[chat.status, chat.error?.message]', ['error', 'The answer failed: TOO_LONG.']);
  });

  test('keeps a refused question with its error, and regenerate sends it again', async t => {
    const app = await open(t, { bare: {} });
    const prompt = await question([text('A')]);
    const admit = app.network.refuse(QUESTION, 403);
    await app.ask(prompt);
    await app.has('[chat.status, chat.error?.status]', ['error', 403]);
    await app.shows(prompt);
    admit();

    await app.call('regenerate');

    await app.shows(prompt, 'A');
    assert.equal(app.posted().length, 2);
  });

  test('queues questions during an answer, and withdraws one', async t => {
    const app = await open(t, { bare: {} });
    const { prompt, finish } = await halfAnswered(app);
    const queued = await Promise.all([...'ABCDEFG'].map(answer => scripted([text(answer)])));
    for (const [index, each] of queued.entries()) {
      await app.ask(each);
      await app.has('chat.messages.filter(message => message.metadata?.queued).length', index + 1);
    }

    await app.page.evaluate(() => chat.withdraw(chat.messages[2].id));
    await finish();

    await app.shows(prompt, 'One two three', ...queued.slice(1).flatMap((each, index) => [each, 'BCDEFG'[index]]));
    await app.has('[chat.status, chat.error?.message, calls.length]', ['ready', null, 7]);
    assert.equal(await timesAsked(queued[0]), 0);
  });

  test('decides an approval that other messages follow, and asks again if the decision is refused', async t => {
    const app = await open(t, { bare: {} });
    const prompt = await question([call('c', 'refund', { order: 'A' })], [text('Paid')]);
    await app.ask(prompt);
    await app.has('calls.length', 1);
    await control('post', app.id, 'From a human');
    await app.shows(prompt, '', 'From a human');
    const tool = 'chat.messages[1].parts.find(part => part.approval)';
    const approve = () => app.page.evaluate(`chat.addToolApprovalResponse({ id: ${tool}.approval.id, approved: true })`);
    const admit = app.network.refuse(QUESTION, 403);
    await approve();
    await app.has(`[chat.error?.status, ${tool}.state]`, [403, 'approval-requested']);
    admit();

    await approve();

    await app.shows(prompt, 'Paid', 'From a human');
    await app.has(`[chat.status, ${tool}.state]`, ['ready', 'output-available']);
    assert.equal(app.posted().length, 3);
  });

  test('repeats a stop whose response is lost, and the next answer in the queue goes on', async t => {
    const app = await open(t, { bare: {} });
    await halfAnswered(app);
    const { wait, open: finish } = gate();
    await app.ask(await question([wait, text('Next')]));
    await app.has('chat.messages[3]?.metadata.queued', true);
    const mend = app.network.loseResponses(STOP);

    const stopping = app.page.evaluate('chat.stop()');
    await eventually(() => assert.ok(app.network.sent(STOP).length > 1));
    mend();
    await stopping;
    await finish();

    await app.has('[1, 3].map(index => chat.messages[index].metadata.state)', ['CANCELLED', 'COMPLETED']);
  });

  test('stops an answer that was asked for a moment ago', async t => {
    const app = await open(t, { bare: {} });
    const prompt = await question([gate().wait]);
    const release = app.network.holdRequests(QUESTION);
    await app.ask(prompt);

    await app.call('stop');
    release();

    await app.has('chat.messages[1]?.metadata.state', 'CANCELLED');
  });

  test('reconnects after a silence, and reads events that come in pieces', async t => {
    const app = await open(t, { bare: { timeout: 5000 } });
    app.network.isSlow = true;
    const { wait, open: finish } = gate();
    const prompt = await question([call('c', 'look', {}), result('c', 1), text(AWKWARD), wait, text(AWKWARD)]);
    await app.ask(prompt);
    await app.shows(prompt, AWKWARD);

    app.network.silence();
    await finish();

    await app.shows(prompt, AWKWARD + AWKWARD);
    assert.match(app.network.sent(EVENTS).at(-1).line, /lastEventId=/);
  });

  test('waits as long as an overloaded node says, and keeps its questions in order', async t => {
    const app = await open(t, { bare: {} });
    const [first, second] = [await scripted([text('One')]), await scripted([text('Two')])];
    const mend = app.network.refuse(QUESTION, 503, { 'Retry-After': '3' });
    await app.ask(first);
    await eventually(() => assert.ok(app.posted().length > 0));

    mend();
    await app.ask(second);

    await app.shows(first, 'One', second, 'Two');
    const [refused, next] = app.network.sent(QUESTION);
    assert.ok(next.time - refused.time >= 2900);
    assert.equal(await timesAsked(first), 1);
  });

  test('goes on in mid-answer when the server ends a response of events', async t => {
    const app = await open(t, { bare: {} });
    const { prompt, finish } = await halfAnswered(app);

    app.network.end();
    await finish();

    await app.shows(prompt, 'One two three');
    assert.match(app.network.sent(EVENTS).at(-1).line, /lastEventId=/);
  });

  test("reconnects after a proxy's 404", async t => {
    const app = await open(t, { bare: {} });
    const mend = app.network.refuse(EVENTS, 404);
    app.network.cut();
    await app.has('chat.connection', 'reconnecting');
    await eventually(() => assert.ok(app.network.sent(EVENTS).length > 1));

    mend();
    await control('post', app.id, 'Back');

    await app.shows('Back');
  });

  test('sends the newest headers with every request, also with a file', async t => {
    const app = await open(t, { bare: { headers: { Authorization: 'Bearer old' } } });
    await app.page.evaluate(() => (options.headers = async () => ({ Authorization: 'Bearer new' })));
    await control('post', app.id, 'Renders');
    await app.shows('Renders');
    const earlier = app.network.requests.splice(0);
    const prompt = await question([text('A')]);

    app.network.cut();
    await app.page.evaluate(async text => {
      const file = await chat.upload(new File(['hello'], 'a & b.txt', { type: 'text/plain' }));
      await chat.sendMessage({ text, files: [file] });
      await chat.stop();
    }, prompt);

    await app.has('chat.messages[1].parts[0].filename', 'a & b.txt');
    const tokens = requests => [...new Set(requests.map(({ headers }) => headers.authorization))];
    assert.deepEqual([tokens(earlier), tokens(app.network.requests)], [['Bearer old'], ['Bearer new']]);
  });

  test('takes the address of the routes, and whether to send cookies', async t => {
    const app = await open(t, { bare: { api: '/api/chat/', credentials: 'omit' } });
    await app.page.evaluate(() => (document.cookie = 'session=1'));
    const prompt = await question([text('A')]);

    await app.ask(prompt);

    await app.shows(prompt, 'A');
    assert.equal(app.network.sent(QUESTION)[0].headers.cookie, undefined);
  });

  test("shows nothing of one chat in another, and leaves the first one's answer running", async t => {
    const app = await open(t, { bare: {} });
    const { prompt, finish } = await halfAnswered(app);
    const otherId = randomUUID();
    await control('post', otherId, 'Other');

    await app.page.evaluate(id => show(id), otherId);
    await app.shows('Other');
    await finish();
    await app.page.evaluate(id => show(id), app.id);

    await app.shows(prompt, 'One two three');
  });

  test('gives up when access is refused or the chat is deleted, and says so', async t => {
    const [refused, deleted] = [await open(t, { bare: {} }), await open(t, { bare: {} })];
    await control('post', deleted.id, 'Doomed');
    await deleted.shows('Doomed');

    refused.network.refuse(EVENTS, 403);
    refused.network.cut();
    await fetch(`${APP_URL}/api/chat/${deleted.id}`, { method: 'DELETE' });

    await refused.has('[chat.connection, chat.error?.status]', ['refused', 403]);
    await deleted.has('[chat.connection, chat.messages]', ['deleted', []]);
    await deleted.ask('Anybody?');
    await deleted.has('chat.error?.status', 404);
    assert.deepEqual(deleted.posted(), []);
  });

  test("is not needed by the manual's page without React, which has the client from the jar", async t => {
    const app = await open(t);
    const prompt = await question([text('Plain')]);

    await app.page.evaluate(
      async (id, text) => {
        const { openChat } = await import('/plain.js');
        await openChat(id, messages => (window.shown = messages)).ask(text);
      },
      randomUUID(),
      prompt,
    );

    await app.has('window.shown?.[1]?.parts.at(-1)?.text', 'Plain');
  });
});

test("the manual's page rides out a deploy, with a question that is asked during it", async t => {
  t.after(() => control('startUp'));
  const app = await open(t);
  const [first, second] = await Promise.all(['A', 'B'].map(answer => scripted([text(answer)])));
  await askElsewhere(app.id, first, app.network.user);
  await app.shows(first, 'A');

  await control('shutDown');
  await control('post', app.id, 'Meanwhile');
  const release = app.network.holdRequests(QUESTION);
  await app.ask(second);
  await control('startUp');
  release();

  await app.shows(first, 'A', 'Meanwhile', second, 'B');
});
