// The list of chats. It is loaded again when the open chat changes, and when the user comes back to the window.
import { addressedChat, linkTo } from './address.js';
import { listChats, liveChat } from './client.js';
import { ask } from './dialog.js';
import { $, fromTemplate, setText, showList } from './dom.js';

const PAGE = 30;
const TIME = new Intl.DateTimeFormat([], { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

let wanted = PAGE;
let lastSign;
let lastLoad;

/** Takes the open chat's state, and loads the list if what it shows of that chat may have changed. */
export function showSidebarFor({ info, messages, connection }) {
  const sign = JSON.stringify([addressedChat(), info?.title, messages.at(-1)?.id, connection === 'live']);
  if (sign !== lastSign && connection !== 'reconnecting') loadSidebar();
  lastSign = sign;
}

export async function loadSidebar() {
  const load = (lastLoad = firstChats(wanted + 1));
  try {
    const chats = await load;
    if (load === lastLoad) show(chats);
  } catch (error) {
    if (load === lastLoad) setText($('list-error'), `The list could not be loaded. ${error.message}`);
  }
}

async function firstChats(count) {
  const chats = [];
  while (chats.length < count) {
    const page = await listChats({ before: chats.at(-1)?.updatedAt, limit: PAGE + 1 });
    if (page.length === 0) break;
    chats.push(...page);
  }
  return chats;
}

function show(chats) {
  const create = () => fromTemplate('chat-item');
  showList($('chats'), chats.slice(0, wanted), { key: chat => chat.id, create, update: showChat });
  $('no-chats').hidden = chats.length > 0;
  $('more-chats').hidden = chats.length <= wanted;
  setText($('list-error'), '');
}

function showChat(item, chat) {
  const title = chat.title || 'Untitled';
  const link = item.querySelector('a');
  link.href = linkTo(chat.id);
  link.ariaCurrent = String(chat.id === addressedChat());
  setText(item.querySelector('.title'), title);
  setText(item.querySelector('time'), TIME.format(new Date(chat.updatedAt)));
  item.querySelector('.rename').onclick = () => rename(chat.id, title);
  item.querySelector('.delete').onclick = () => remove(chat.id, title);
}

async function rename(id, title) {
  $('new-title').value = title;
  $('new-title').select();
  if (await ask($('rename'), () => liveChat(id).rename($('new-title').value))) loadSidebar();
}

async function remove(id, title) {
  setText($('doomed'), title);
  if (!(await ask($('delete'), () => liveChat(id).delete()))) return;
  if (id === addressedChat()) $('new-chat').click();
  else $('new-chat').focus();
  loadSidebar();
}

$('more-chats').onclick = () => {
  $('chats').lastElementChild.querySelector('a').focus();
  wanted += PAGE;
  loadSidebar();
};
// On a narrow screen the sidebar covers the chat. It must be gone before a link's own listener moves the focus.
$('sidebar').addEventListener('click', ({ target }) => target.closest('a') && $('sidebar').togglePopover(false), true);
addEventListener('focus', loadSidebar);
