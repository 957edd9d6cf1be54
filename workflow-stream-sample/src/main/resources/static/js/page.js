// Opens the chat that the address names, and connects it to the parts of the page.
import { addressedChat, hasBegun, linkTo, newChat } from './address.js';
import { liveChat, runningAnswer } from './client.js';
import { Composer } from './composer.js';
import { $, setText } from './dom.js';
import { Draft } from './draft.js';
import { showQueue, splitQueue } from './queue.js';
import { followEnd } from './scrolling.js';
import { loadSidebar, showSidebarFor } from './sidebar.js';
import { chatStatus, showStatus } from './status.js';
import { showTranscript } from './transcript.js';

const NO_CHAT = { info: null, messages: [], connection: 'refused' };

const composer = new Composer({ send, upload: file => attempt(chat => chat.upload(file)) });
/** Undefined if no chat can have the id in the address. */
let chat;
let unsubscribe;
/** What has gone wrong, by the chat's id: { error, question, during }, where `during` is the answer that was running. */
const failures = new Map();
/** The chats that the server has taken a question for. Their events may not have said so yet. */
const asked = new Set();

function open() {
  unsubscribe?.();
  try {
    chat = liveChat(addressedChat() ?? newChat());
  } catch {
    chat = undefined;
  }
  unsubscribe = chat?.subscribe(show);
  composer.draft = Draft.of(chat?.id);
  followEnd();
  show();
}

function show() {
  const state = chat?.state ?? NO_CHAT;
  const { info, messages, connection } = state;
  if (info) hasBegun(chat.id);
  const isNew = !addressedChat();
  const isUnknown = connection === 'live' && !info && !isNew && !asked.has(chat.id);
  const isMissing = isUnknown || connection === 'refused' || connection === 'deleted';
  const running = runningAnswer(messages);
  const { said, queued } = splitQueue(messages);

  $('welcome').hidden = !isNew || isMissing;
  $('not-found').hidden = !isMissing;
  $('second-tab').hidden = !info;
  $('second-tab').href = linkTo(info?.id);
  setText($('title'), isNew ? 'New chat' : (info?.title ?? ''));
  showStatus($('state'), isMissing ? undefined : chatStatus(state));
  showFailure(messages, running);
  showTranscript(said, state.hasEarlier, decision => attempt(chat => chat.decide(decision)));
  showQueue(queued, withdraw);
  composer.show({ messages, isOpen: !isMissing, isRunning: running !== undefined });
  showSidebarFor(state);
}

/** An error stays, unless its question has arrived after all, or it came of an answer that has ended. */
function showFailure(messages, running) {
  const { error, question, during } = failures.get(chat?.id) ?? {};
  const hasArrived = question && messages.some(({ id }) => id === question.id);
  const isPast = [409, 429].includes(error?.status) && during && during.id !== running?.id;
  setText($('chat-error'), error && !hasArrived && !isPast ? error.message : '');
}

/** Does what the user asked for, in the chat where it was asked for. Resolves to its result, or to false. */
async function attempt(action, question) {
  const target = chat;
  failures.delete(target.id);
  show();
  try {
    return (await action(target)) ?? true;
  } catch (error) {
    failures.set(target.id, { error, question, during: runningAnswer(target.state.messages) });
    show();
    return false;
  }
}

function send(question) {
  followEnd();
  const ask = async target => {
    await target.send(question);
    asked.add(target.id);
    hasBegun(target.id);
    if (target !== chat) loadSidebar();
    show();
  };
  return attempt(ask, question);
}

function withdraw(question) {
  composer.focus();
  attempt(chat => chat.withdraw(question.id));
}

$('stop').onclick = () => {
  composer.focus();
  attempt(chat => chat.stop());
};
$('earlier').onclick = () => {
  $('transcript').focus();
  attempt(chat => chat.loadEarlier());
};
$('new-chat').addEventListener('click', event => {
  event.preventDefault();
  location.hash = '';
  composer.focus();
});
addEventListener('hashchange', open);
open();
