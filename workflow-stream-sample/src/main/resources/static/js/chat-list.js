import { currentChat, linkTo } from './address.js';
import { $, fromTemplate, setText, showList } from './dom.js';
import { poll } from './poll.js';
import { get } from './server.js';
import { showState } from './state.js';

const TIME = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'short' });

function showChat(item, chat) {
  const link = item.querySelector('a');
  link.href = linkTo(chat.id);
  link.ariaCurrent = String(chat.id === currentChat());
  setText(item.querySelector('.title'), chat.title);
  setText(item.querySelector('time'), TIME.format(new Date(chat.startedAt)));
  setText(item.querySelector('.reason'), chat.reason ?? '');
  showState(item.querySelector('.state'), chat.state);
}

async function refresh() {
  const chats = await get('chats');
  showList($('chats'), chats, { key: chat => chat.id, create: () => fromTemplate('chat-item'), update: showChat });
  $('no-chats').hidden = chats.length > 0;
  setText($('list-error'), '');
}

function onError(error) {
  $('no-chats').hidden = true;
  setText($('list-error'), `The list could not be loaded. ${error.message}`);
}

addEventListener('hashchange', poll(refresh, { onError }));
