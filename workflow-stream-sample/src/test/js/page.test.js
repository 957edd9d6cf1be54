import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { launchBrowsers } from './browsers.js';
import { EVENTS, Network, QUESTION, askElsewhere } from './network.js';
import { call, fail, failWith, gate, result, text } from './script.js';
import { APP_URL, control, eventually, getJson } from './support.js';
import { DESKTOP, LAPTOP, PHONE, Tab } from './tab.js';

const SCREENSHOTS = '../../../target/screenshots';
const PICTURE = '../../../../docs/sample.png';

let browsers, tabs;

before(async () => {
  await control('startUp');
  mkdirSync(SCREENSHOTS, { recursive: true });
  browsers = await launchBrowsers();
  tabs = await Promise.all(Object.entries(browsers).map(([name, browser]) => Tab.open(browser, name)));
});

after(() => Promise.all(Object.values(browsers).map(browser => browser.close())));

/** Takes the same steps in both browsers at once, and resolves to the results by the browser's name. */
async function inBoth(steps, pair = tabs) {
  const results = await Promise.allSettled(pair.map(steps));
  const named = pair.map(({ name, faults }, index) => {
    const { status, value, reason } = results[index];
    if (status === 'rejected') throw new Error(`It failed in ${name}`, { cause: reason });
    assert.deepEqual(faults.splice(0), []);
    return [name, value];
  });
  return Object.fromEntries(named);
}

/** Opens the page of a new chat, as a user who has no chats. */
async function begin(t, tab, viewport = DESKTOP) {
  const network = (tab.network = await Network.start());
  t.after(() => network.close());
  await tab.page.setViewport(viewport);
  await tab.visit();
}

function pageTest(name, steps, viewport) {
  test(name, t => inBoth(tab => begin(t, tab, viewport).then(() => steps(tab, t))));
}

/** A test that waits for the client's own time limits. It has windows of its own, so that several can wait at once. */
function patientTest(name, steps) {
  test(name, async t => {
    const pair = await Promise.all(tabs.map(tab => newWindow(t, tab)));
    await inBoth(tab => begin(t, tab).then(() => steps(tab)), pair);
  });
}

async function newWindow(t, { name }) {
  const tab = await Tab.open(browsers[name], name);
  t.after(() => tab.page.close());
  return tab;
}

async function anotherTab(t, tab, fragment) {
  const other = await newWindow(t, tab);
  other.network = tab.network;
  await other.visit(fragment);
  return other;
}

/** Resolves to a question that the agent answers with these lists of actions. */
async function scripted(words, ...plays) {
  const prompt = `${words} ${randomUUID()}`;
  await control('script', prompt, plays);
  return prompt;
}

/** Begins a chat as another device of the tab's user would, and resolves to its id. */
async function beginChat(tab, prompt, id = randomUUID()) {
  await askElsewhere(id, prompt, tab.network.user);
  return id;
}

const screenshot = (tab, name) => tab.page.screenshot({ path: `${SCREENSHOTS}/${tab.name}-${name}.png` });

/** Opens a bare EventSource, and returns a check of everything that it has dispatched. */
async function listen({ page }, run) {
  await page.evaluate(url => {
    const source = new EventSource(url);
    window.events = [];
    source.onmessage = event => events.push(JSON.parse(event.data));
    source.addEventListener('end', event => events.push(JSON.parse(event.data)));
    source.onerror = () => source.readyState === EventSource.CLOSED && events.push({ closed: true });
  }, `/runs/${run}/output`);
  return (...expected) => eventually(async () => assert.deepEqual(await page.evaluate('events'), expected));
}

pageTest('an answer shows its tool call and usage, and a reload in its middle takes no word back', async tab => {
  const { prompt, half, whole, finish } = await tab.halfAnswered('What happens if I reload?');
  const tool = ['countWords', JSON.stringify({ text: prompt }), '{"words":7}'];
  await tab.reads('.tool :is(.name, code)', ...tool);

  await tab.reloadWatching('[data-role=assistant] .text');

  await tab.shows('Running', half);
  await tab.reads('.tool :is(.name, code)', ...tool);
  await finish();
  await tab.shows('Completed', whole);
  assert.equal((await tab.watched())[0], half);
  await tab.assertOnlyGrew();
  assert.match((await tab.texts('.usage')).join(), /^14 tokens in, 1\d\d out$/);
  const next = await tab.prepare('And then?');
  await next.finish();
  await tab.paste(next.prompt);
  await tab.page.keyboard.press('Enter');
  await tab.shows('Completed', whole, next.whole);
  await tab.reads('[data-role=user] .text', prompt, next.prompt);
  await tab.lists(prompt);
});

pageTest('a second tab catches up, keeps pace, and sees the next question', async (tab, t) => {
  const { half, whole, finish } = await tab.halfAnswered('Can two tabs follow one answer?');

  const second = await anotherTab(t, tab, await tab.property('#second-tab', 'hash'));

  await second.shows('Running', half);
  await finish();
  await second.shows('Completed', whole);
  const next = await second.prepare('Asked in the second tab');
  await second.send(next.prompt);
  await tab.shows('Running', whole, next.half);
});

pageTest('stop cuts off the agent, the chat can be opened again from the list, and the box keeps the focus', async tab => {
  const { prompt, half } = await tab.halfAnswered('Write until I stop you');

  await tab.press('#stop');

  await tab.shows('Stopped', half);
  await tab.hasFocusIn('#prompt');
  await eventually(async () => assert.ok(await control('isCutOff', prompt)));
  await tab.press('#new-chat');
  await tab.reads('.message');
  await tab.hasFocusIn('#prompt');
  await tab.lists(prompt);
  await tab.press('#chats .title');
  await tab.shows('Stopped', half);
  await tab.reads('.outcome .state', 'Stopped');
});

pageTest('a tool that stop cuts off shows as stopped, and a failed answer shows why', async tab => {
  await tab.send(await scripted('Look', [call('c', 'look', {}), gate().wait]));
  await tab.reads('.tool .state', 'Running');

  await tab.press('#stop');
  await tab.reads('.tool .state', 'Stopped');
  await tab.send(await scripted('Go on and on', [text('On and'), failWith('TOO_LONG')]));

  await tab.shows('Failed', 'On and');
  await tab.reads('.reason', 'The model reached its limit of tokens.');
});

pageTest('a failed attempt leaves the screen while the answer goes on, and its tool call stays', async tab => {
  const [first, second] = [gate(), gate()];
  const prompt = `Try twice (${tab.name})`;
  await control('script', prompt, [
    [call('c', 'look', {}), result('c', 1), text('Bad'), first.wait, fail],
    [text('Good'), second.wait],
  ]);
  await tab.send(prompt);
  await tab.shows('Running', 'Bad');

  await first.open();

  await tab.shows('Running', 'Good');
  await tab.reads('.tool .name', 'look');
});

pageTest('markup in a question stays text, in the answer, the tool call and the list too', async tab => {
  const { prompt, half } = await tab.halfAnswered('<img src=x onerror="throw 1"><b>bold</b> &amp; שלום 🙂');

  assert.ok(half.includes(prompt));
  await tab.reads('[data-role=user] .text', prompt);
  await tab.reads('.tool .input', JSON.stringify({ text: prompt }));
  await tab.lists(prompt);
  assert.equal((await tab.page.$$('img, b')).length, 0);
});

pageTest('a double click sends one request', async tab => {
  const { prompt, half } = await tab.prepare('Twice?');
  await tab.paste(prompt);

  await tab.press('#send', { count: 2 });

  await tab.shows('Running', half);
  assert.equal(tab.network.sent(QUESTION).length, 1);
});

pageTest('a question that is too long is kept whole, and the page says so', async tab => {
  await tab.paste('x'.repeat(3000));

  await tab.reads('#too-long', 'A message has at most 2,000 characters. This one has 3,000.');
  assert.equal((await tab.property('#prompt', 'value')).length, 3000);
  assert.ok(await tab.property('#send', 'disabled'));

  await tab.paste('🙂'.repeat(2000));
  await tab.reads('#too-long');
  assert.ok(!(await tab.property('#send', 'disabled')));
});

pageTest('a file goes with a question, also after a reload, and one of a wrong type is refused', async tab => {
  const attach = async path => (await tab.page.$('#file')).uploadFile(resolve(path));
  await attach('../../../../mvnw');
  await eventually(async () => assert.match((await tab.texts('#chat-error')).join(), /type/));

  await attach(PICTURE);
  await tab.reads('#attachments .label', 'sample.png');
  await tab.page.reload();
  const { prompt, half } = await tab.prepare('What is this?');
  await tab.send(prompt);

  await tab.shows('Running', `You sent a file of type image/png.\n\n${half}`);
  await tab.reads('#attachments .label');
  await tab.reads('.file span', 'sample.png');
  await eventually(async () => assert.ok((await tab.property('.file img', 'naturalWidth')) > 0));
});

pageTest('a refund waits for approval through a reload and a later message, and another is denied', async tab => {
  const asking = 'A refund needs your approval. Take your time: it waits through a reload or a restart.';
  await tab.press('.suggestion:nth-of-type(2)');
  await tab.shows('Needs approval', asking);
  await control('post', new URLSearchParams((await tab.fragment()).slice(1)).get('chat'), 'A human here.');
  await tab.page.reload();
  await tab.shows('Needs approval', asking, 'A human here.');
  await screenshot(tab, 'approval');

  await tab.press('.approve');
  const earlier = [asking, 'I have refunded 49 euros.', 'A human here.'];
  await tab.shows('Completed', ...earlier);
  await tab.send('Refund it again');
  await tab.reads('.decision button', 'Approve', 'Deny');
  await tab.press('.message:last-child .deny');

  await tab.shows('Completed', ...earlier, asking, 'I have not refunded anything.');
  await tab.reads('.tool .state', 'Completed', 'Denied');
}, LAPTOP);

pageTest('questions during an answer are queued through a reload, and one is withdrawn', async tab => {
  const { prompt, whole, finish } = await tab.halfAnswered('First');
  const [second, third] = [await scripted('Second', [text('Never')]), await scripted('Third', [text('At last')])];
  await tab.send(second);
  await tab.holds('');
  await tab.send(third);
  await tab.reads('#queue .label', second, third);
  await tab.page.reload();
  await tab.reads('#queue .label', second, third);

  await tab.press('.withdraw');
  await tab.reads('#queue .label', third);
  await finish();

  await tab.shows('Completed', whole, 'At last');
  await tab.reads('[data-role=user] .text', prompt, third);
  await tab.reads('#queue .label');
});

pageTest('a refusal during an answer covers no text, and goes when that answer ends', async tab => {
  const { finish } = await tab.halfAnswered('Keep them waiting');
  const id = new URLSearchParams((await tab.fragment()).slice(1)).get('chat');
  const queued = await scripted('Queued', [text('Done')]);
  for (let count = 0; count < 10; count++) await beginChat(tab, queued, id);

  await tab.send('One too many');

  await eventually(async () => assert.equal((await tab.texts('#chat-error')).length, 1));
  const [transcript, error] = await tab.boxes('#transcript, #chat-error');
  assert.ok(error.top >= transcript.bottom);
  await finish();
  await tab.reads('#chat-error');
  await tab.holds('One too many');
});

pageTest('each chat has its own draft, which a reload, a suggestion and a slow send leave alone', async tab => {
  const { prompt, half } = await tab.prepare('Slow');
  const release = tab.network.holdRequests(QUESTION);
  await tab.send(prompt);
  await tab.page.keyboard.type('More');
  release();
  await tab.shows('Running', half);
  await tab.holds('More');

  await tab.press('#new-chat');
  await tab.holds('');
  await tab.paste('Mine');
  await tab.press('.suggestion');
  await tab.page.reload();

  await tab.holds('Mine\nWhat happens if I reload this page?');
  await tab.lists(prompt);
  await tab.press('#chats .title');
  await tab.holds('More');
});

pageTest('a chat is renamed and deleted from the list, and a second tab sees both', async (tab, t) => {
  const { prompt } = await tab.halfAnswered('Name me');
  const second = await anotherTab(t, tab, await tab.fragment());
  await second.reads('#title', prompt);
  await tab.lists(prompt);

  await tab.press('#chats .rename');
  await tab.page.keyboard.type('<b>Named</b>\n');
  for (const each of [tab, second]) await each.lists('<b>Named</b>');
  await second.reads('#title', '<b>Named</b>');
  await tab.press('#chats .delete');
  await tab.press('#delete .primary');

  for (const each of [tab, second]) await each.lists();
  await tab.reads('#title', 'New chat');
  await tab.hasFocusIn('#prompt');
  await second.reads('#not-found strong', 'Not found');
});

pageTest('a list or a rename that fails says so', async tab => {
  const { prompt } = await tab.halfAnswered('Keep my name');
  await tab.lists(prompt);
  tab.network.refuse(/^(PATCH |GET \/api\/chat\?)/, 500);

  await tab.press('#chats .rename');
  await tab.press('#rename .primary');
  await tab.reads('#rename .error', 'The server answered 500.');
  await tab.page.reload();

  await tab.reads('#list-error', 'The list could not be loaded. The server answered 500.');
  await tab.reads('#no-chats');
});

pageTest('a first question whose events are late does not make its chat look unknown', async tab => {
  const { prompt, half } = await tab.prepare('Late events');
  await tab.reads('#no-chats', 'No chats yet.');
  await eventually(() => assert.equal(tab.network.sent(EVENTS)[0]?.status, 200));
  const release = tab.network.holdResponses(EVENTS);

  await tab.send(prompt);

  await tab.lists(prompt);
  await tab.holds('');
  assert.deepEqual(await tab.texts('#not-found'), []);
  release();
  await tab.shows('Running', half);
});

pageTest('the oldest of 31 chats is on the second page, and moves to the top with the focus when it is used', async tab => {
  const [oldest, other] = [await scripted('Oldest', [text('A')]), await scripted('Other', [text('B')])];
  const others = Array(30).fill(other);
  const id = await beginChat(tab, oldest);
  const messages = () => getJson(`${APP_URL}/api/chat/${id}/messages`);
  await eventually(async () => assert.equal((await messages())[1].metadata.state, 'COMPLETED'));
  await Promise.all(others.map(prompt => beginChat(tab, prompt)));
  await tab.visit();
  await tab.lists(...others);

  await tab.press('#more-chats');
  await tab.lists(...others, oldest);
  await tab.reads('#more-chats');
  await tab.press('#chats li:last-child .title');
  await tab.shows('Completed', 'A');
  await beginChat(tab, other, id);

  await tab.lists(oldest, ...others);
  await tab.hasFocusIn('#chats li:first-child a');
});

pageTest('the address of an unknown chat is not found', async tab => {
  for (const fragment of ['#chat=unknown', '#%/', `#chat=${'x'.repeat(200)}`, '#chat=..']) {
    await tab.visit(fragment);

    await tab.reads('#not-found strong', 'Not found');
    await tab.reads('#state');
  }
});

pageTest('a long chat shows its last 50 messages, and earlier ones on request without moving', async tab => {
  const questions = Array.from({ length: 70 }, (_, number) => `Question ${number}`);
  await control('addQuestions', `long-${tab.name}`, 70);
  await tab.visit(`#chat=long-${tab.name}`);
  await tab.reads('[data-role=user] .text', ...questions.slice(20));
  await tab.reads('#earlier', 'Show earlier messages');
  const place = () => tab.page.$eval('[data-key=q20]', message => Math.round(message.getBoundingClientRect().top));
  await tab.page.$eval('#transcript', view => view.scrollTo(0, 0));
  const atFirst = await place();

  await tab.press('#earlier');
  await tab.reads('#earlier');
  assert.ok(Math.abs((await place()) - atFirst) <= 1);
  const { prompt } = await tab.halfAnswered('One more');

  await tab.reads('[data-role=user] .text', ...questions, prompt);
});

pageTest('the view keeps to the end of an answer, until the reader moves up by a key or by a few pixels', async tab => {
  const gates = [gate(), gate(), gate()];
  const lines = 'A line\n'.repeat(40);
  const belowView = () => tab.page.$eval('#transcript', view => view.scrollHeight - view.scrollTop - view.clientHeight);
  const isAtEnd = () => eventually(async () => assert.ok((await belowView()) <= 1));
  const grow = async step => {
    await gates[step].open();
    await tab.shows('Running', lines.repeat(step + 2));
    await tab.page.evaluate(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));
  };
  await tab.send(await scripted('Go on', [...gates, gate()].flatMap(({ wait }) => [text(lines), wait])));
  await tab.shows('Running', lines);
  await isAtEnd();

  await tab.page.focus('#transcript');
  await tab.page.keyboard.press('ArrowUp');
  await grow(0);
  assert.ok((await belowView()) > 500);

  await tab.page.keyboard.press('End');
  await isAtEnd();
  await grow(1);
  await isAtEnd();

  await tab.page.$eval('#transcript', view => view.scrollBy(0, -3));
  await grow(2);
  assert.ok((await belowView()) > 500);
}, LAPTOP);

pageTest('with six tabs on running answers, each goes on and stop works', async (tab, t) => {
  const first = await tab.halfAnswered('The first of six');
  const answer = await tab.prepare('The other five');
  const fragment = `#chat=${await beginChat(tab, answer.prompt)}`;
  const others = [];
  while (others.length < 5) others.push(await anotherTab(t, tab, fragment));
  for (const other of others) await other.shows('Running', answer.half);

  await tab.press('#stop');

  await tab.shows('Stopped', first.half);
  await answer.finish();
  for (const other of others) await other.shows('Completed', answer.whole);
});

pageTest('on a phone nothing moves while an answer comes, nothing sticks out, and the list is a drawer', async tab => {
  const layout = () => tab.boxes('#transcript, #prompt, #send, #stop');
  const atFirst = await layout();
  await screenshot(tab, 'phone-new');

  const { prompt, whole, finish } = await tab.halfAnswered('Unbroken'.repeat(7));
  assert.deepEqual(await layout(), atFirst);
  await finish();
  await tab.shows('Completed', whole);

  assert.deepEqual(await layout(), atFirst);
  await screenshot(tab, 'phone');
  await tab.lists();
  await tab.press('#menu');
  await tab.lists(prompt);
  for (const selector of ['html', '#transcript', '#list']) {
    assert.equal(await tab.property(selector, 'scrollWidth'), await tab.property(selector, 'clientWidth'));
  }
  await screenshot(tab, 'phone-list');
  await tab.press('#new-chat');
  await tab.lists();
  await tab.hasFocusIn('#prompt');
}, PHONE);

pageTest('a first question opens its chat though no response comes, and slow events show each word once', async tab => {
  tab.network.holdResponses(QUESTION);
  tab.network.isSlow = true;

  const { prompt, whole, finish } = await tab.halfAnswered('Größe 日本語 🙂'.repeat(3));
  await tab.holds('');
  await finish();

  await tab.shows('Completed', whole);
  await tab.reads('[data-role=user] .text', prompt);
  assert.match(await tab.fragment(), /^#chat=/);
});

describe('on a bad connection', { concurrency: true }, () => {
  patientTest('a question that outlasts the time limit is asked once, and in its own chat', async tab => {
    const [earlier, late] = [await scripted('Earlier', [text('A')]), await scripted('Late', [text('B')])];
    await beginChat(tab, earlier);
    await tab.visit();
    await tab.lists(earlier);
    const release = tab.network.holdRequests(QUESTION);
    await tab.send(late);
    await tab.press('#chats .title');
    await eventually(() => assert.ok(tab.network.sent(QUESTION).length > 1));

    release();

    await tab.lists(late, earlier);
    await tab.shows('Completed', 'A');
    await tab.press('#chats .title');
    await tab.shows('Completed', 'B');
    await tab.holds('');
  });

  patientTest('the error of a dropped question stays, with its text, until it is sent again', async tab => {
    const { prompt, half } = await tab.prepare('Dropped');
    const mend = tab.network.refuse(QUESTION);
    await tab.send(prompt);
    await tab.reads('#chat-error', 'The server answered 502.');

    mend();
    const release = tab.network.holdRequests(EVENTS);
    tab.network.cut();
    await tab.reads('#state', 'Reconnecting');
    release();
    await tab.reads('#state');

    await tab.reads('#chat-error', 'The server answered 502.');
    await tab.press('#send');
    await tab.shows('Running', half);
    await tab.reads('#chat-error');
    assert.equal(new Set(tab.network.sent(QUESTION).map(({ body }) => String(body))).size, 1);
  });

  patientTest('a question that an overloaded node refuses is sent again, and shows once', async tab => {
    const prompt = await scripted('Busy', [text('Done')]);
    const mend = tab.network.refuse(QUESTION, 503, { 'Retry-After': '3' });
    await tab.send(prompt);
    await eventually(() => assert.ok(tab.network.sent(QUESTION).length > 0));

    mend();

    await tab.shows('Completed', 'Done');
    await tab.reads('#chat-error');
    await tab.holds('');
  });

  patientTest('an answer goes on after its connection has fallen silent', async tab => {
    const { whole, finish } = await tab.halfAnswered('Are you there?');

    tab.network.silence();
    await finish();

    await tab.shows('Completed', whole);
  });
});

pageTest('an EventSource gets exactly the tokens, then the end, and stops by itself', async tab => {
  const tokens = ['La', ' frase', '', 'a\n\nb\n'];
  for (const token of tokens) await control('append', `run-${tab.name}/output`, token);
  await control('complete', `run-${tab.name}/output`);

  const hasSeen = await listen(tab, tab.name);

  await hasSeen(...tokens, { state: 'COMPLETED' }, { closed: true });
});

test('across a restart an EventSource resumes, and the interrupted answer shows as failed, with the cause', async t => {
  t.after(() => control('startUp'));
  await control('append', 'run-restart/output', 'before');
  const earlier = await inBoth(async tab => {
    await begin(t, tab);
    const hasSeen = await listen(tab, 'restart');
    await hasSeen('before');
    return { hasSeen, ...(await tab.halfAnswered('What if the server goes away?')) };
  });

  await control('shutDown');
  await inBoth(tab => tab.shows('Reconnecting', earlier[tab.name].half));
  await control('append', 'run-restart/output', 'meanwhile');
  await control('startUp');

  await inBoth(async tab => {
    const { hasSeen, half } = earlier[tab.name];
    await tab.shows('Failed', half);
    await tab.reads('.reason', 'The server went away during the answer.');
    await hasSeen('before', 'meanwhile');
  });
});

test('while the database is down the page says so, and afterwards it and a bare EventSource recover by themselves', async t => {
  await control('stopDatabase');
  try {
    await inBoth(async tab => {
      await begin(t, tab);
      await tab.page.evaluate(() => {
        const source = new EventSource('/api/chat/bare/events');
        source.onmessage = ({ data }) => (window.firstEvent ??= JSON.parse(data).type);
        return new Promise(resolve => (source.onerror = () => resolve()));
      });
      await tab.reads('#state', 'Reconnecting');
      await tab.reads('#no-chats');
    });
  } finally {
    await control('startDatabase');
  }

  await inBoth(async tab => {
    await tab.reads('#no-chats', 'No chats yet.');
    await tab.halfAnswered('Is anybody there?');
    await tab.reads('[role=alert]');
    await eventually(async () => assert.equal(await tab.page.evaluate('window.firstEvent'), 'snapshot'));
  });
});

test('while the large stream is being written, a page that loads shows the progress and cannot generate', async t => {
  await control('append', 'large/output', 'A chunk');

  await inBoth(async tab => {
    await begin(t, tab);
    await tab.press('#open-large');
    await tab.reads('#stored', '1 of 11,597 chunks, 0 MB');
    assert.ok(await tab.property('#generate', 'disabled'));
  });

  await control('complete', 'large/output');
  await inBoth(tab => eventually(async () => assert.ok(!(await tab.property('#generate', 'disabled')))));
});

test('the large stream is generated across a reload, and its last 1,900 chunks are in view on small screens', async t => {
  await inBoth(tab => begin(t, tab, LAPTOP));
  await tabs[0].press('#open-large');
  await tabs[0].press('#generate');
  await eventually(async () => assert.ok((await tabs[0].property('#progress', 'value')) > 1));
  await tabs[0].page.reload();
  await eventually(async () => assert.equal((await getJson(`${APP_URL}/large`)).state, 'COMPLETED'), 120_000);

  await inBoth(async tab => {
    await tab.press('#open-large');
    await tab.reads('#stored', '11,597 chunks, 350 MB, completed');
    await tab.press('#jump');

    await tab.reads('#first-index, #received, #received-size', '9,697', '1,900', '57 MB');
    assert.match(await tab.property('#first-time', 'textContent'), /^[\d,]+ ms$/);
    assert.match(await tab.property('#first-chunk', 'textContent'), /^step 9697: /);
    assert.match(await tab.property('#last-chunk', 'textContent'), /^step 11596: /);
    await tab.reads('#large-error');
    for (const viewport of [LAPTOP, PHONE]) {
      await tab.page.setViewport(viewport);
      await screenshot(tab, `large-${viewport.width}`);
      assert.ok(await tab.page.$eval('#result', result => result.getBoundingClientRect().bottom < innerHeight));
      assert.equal(await tab.property('#large', 'scrollHeight'), await tab.property('#large', 'clientHeight'));
    }
  });
});

test('the page is light or dark, as the browser prefers', async t => {
  const backgrounds = await inBoth(async tab => {
    await begin(t, tab);
    await tab.halfAnswered('How do I look?');
    await screenshot(tab, 'desktop');
    return tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  });

  assert.notEqual(backgrounds.chromium, backgrounds.firefox);
});
