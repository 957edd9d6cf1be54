-- The move of a chat of version 0.2.0, and the two ways in for every change.

-- Adds some messages of a chat that version 0.2.0 kept in a stream, if that is unchanged. The last ones delete it.
create or replace function ${schema}.chat_move_log(at_shard int, chat text, c jsonb, out verdict text)
language plpgsql as $$
declare
    h ${schema}.stream_head;
begin
    if not ${schema}.take_lock(c ->> 'log', 1000) then
        raise 'a stream of the chat is locked' using errcode = 'lock_not_available';
    end if;
    h := ${schema}.head_of(at_shard, c ->> 'log');
    verdict := case when h.id is null then 'REPEATED'
                    when h.id <> (c ->> 'logId')::bigint or h.next_index <> (c ->> 'entries')::bigint then 'MISSING' end;
    if verdict is null then
        verdict := ${schema}.chat_add(at_shard, chat, c, false);
    end if;
    if verdict is null and c ? 'types' then
        perform ${schema}.chat_discard(
            at_shard, chat, null, array(select jsonb_array_elements_text(c -> 'types')), c ->> 'spared');
    end if;
end $$;

-- Makes one change, unless the chat is locked. It is the rider of an answer's or a file's stream: see Tables.java.
create or replace function ${schema}.ride(at_shard int, c jsonb, again boolean, out verdict text)
language plpgsql as $$
declare
    chat text := c ->> 'chat';
begin
    -- A new file changes nothing that exists, and its uploader's own transaction may have the lock.
    if c ->> 'verb' <> 'file' and not ${schema}.take_lock('chat:' || chat || '/', 0) then
        verdict := 'BUSY';
        return;
    end if;
    case c ->> 'verb'
        when 'add' then verdict := ${schema}.chat_add(at_shard, chat, c, again);
        when 'close' then verdict := ${schema}.chat_close(at_shard, chat, c);
        when 'result' then verdict := ${schema}.chat_put_result(at_shard, chat, c);
        when 'withdraw' then verdict := ${schema}.chat_withdraw(at_shard, chat, c);
        when 'label' then verdict := ${schema}.chat_label(at_shard, chat, c);
        when 'renew' then perform ${schema}.chat_renew(at_shard, chat);
        when 'file' then perform ${schema}.chat_put_file(at_shard, chat, c);
        when 'dropFile' then verdict := ${schema}.chat_drop_file(at_shard, chat, c);
        when 'delete' then verdict := ${schema}.chat_delete(at_shard, chat, c);
        when 'eraseGuest' then verdict := ${schema}.chat_erase_guest(at_shard, chat, c);
        when 'move' then verdict := ${schema}.chat_move_log(at_shard, chat, c);
    end case;
end $$;

-- Makes changes that have no stream to travel with, and returns their verdicts in order.
create or replace function ${schema}.chat_write(at_shard int, changes jsonb) returns setof text language plpgsql
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
declare
    c jsonb;
begin
    for c in select jsonb_array_elements(changes) loop
        if not (${schema}.hold_shard(at_shard, 5000) and ${schema}.take_lock('chat:' || (c ->> 'chat') || '/', 5000)) then
            raise 'another transaction has the chat' using errcode = 'lock_not_available';
        end if;
        return next ${schema}.ride(at_shard, c, false);
    end loop;
    if current_setting('synchronous_standby_names') <> '' then
        perform ${schema}.await_standby(at_shard);
    end if;
end $$;

-- The views, which docs/chat-data.md describes. A later version only adds columns at their ends.
