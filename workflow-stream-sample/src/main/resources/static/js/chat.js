import { currentChat, linkTo } from './address.js';
import { Composer } from './composer.js';
import { Conversation, newId } from './conversation.js';
import { $ } from './dom.js';
import { Notice } from './notice.js';
import { showState } from './state.js';
import { scrollToEnd, showTranscript } from './transcript.js';

const notice = new Notice($('chat-error'));
const composer = new Composer(send);
let conversation;

function open() {
  const id = currentChat();
  conversation?.close();
  conversation = new Conversation(id ?? newId(), show);
  if (id) conversation.watch();
  notice.clear();
  show();
}

function show() {
  const { messages, state, error, hasEarlier } = conversation;
  const isNew = !currentChat();
  const found = messages?.length > 0;
  // The server refuses an id that no chat can have.
  const unknown = messages?.length === 0 || [400, 404].includes(error?.status);
  $('welcome').hidden = !isNew;
  $('not-found').hidden = !unknown;
  $('earlier').hidden = !hasEarlier;
  $('second-tab').hidden = !found;
  $('second-tab').href = linkTo(conversation.id);
  $('stop').disabled = state !== 'OPEN';
  composer.ready = isNew || (found && state !== 'OPEN');
  showState($('state'), error && !unknown ? 'RECONNECTING' : state);
  showTranscript(messages ?? []);
}

/** Runs what the user asked for, shows what went wrong, and resolves to whether it worked. */
function attempt(action) {
  notice.clear();
  return action().then(
    () => true,
    error => (notice.show(error), false),
  );
}

function send(text) {
  const target = conversation;
  return attempt(async () => {
    await target.send(text);
    if (conversation !== target) return;
    location.hash = linkTo(target.id);
    scrollToEnd();
  });
}

$('stop').onclick = () => attempt(() => conversation.stop());
$('earlier').onclick = () => attempt(() => conversation.loadEarlier());
addEventListener('hashchange', open);
open();
