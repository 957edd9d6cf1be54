-- The changes that delete and erase.

-- Deletes the streams of a chat's run that have a name, or a media type, or else all. Only an open one can have a writer.
create or replace function ${schema}.chat_discard(at_shard int, chat text, its_name text, types text[], spared text)
returns void language plpgsql as $$
declare
    run_name text := 'chat:' || chat;
    s record;
begin
    for s in
        select x.id, x.name, x.state from ${schema}.stream x where x.shard = at_shard and x.name = its_name
        union all
        select x.id, x.name, x.state from ${schema}.stream x
        where its_name is null and x.shard = at_shard and x.run = run_name
          and (types is null or x.media_type = any (types)) and x.name is distinct from spared
    loop
        if s.state = 'OPEN' and not ${schema}.take_lock(s.name, 1000) then
            raise 'a stream of the chat is locked' using errcode = 'lock_not_available';
        end if;
        perform ${schema}.discard(at_shard, s.id);
    end loop;
end $$;

create or replace function ${schema}.chat_drop_file(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_id text := c ->> 'id';
    even_used boolean := c ->> 'evenUsed';
begin
    delete from ${schema}.stored_file x
    where x.shard = at_shard and x.chat_id = chat and x.id = its_id and (even_used or x.unused_since is not null);
    if found then
        perform ${schema}.chat_discard(at_shard, chat, 'chat:' || chat || '/files/' || its_id, null, null);
    end if;
    return null;
end $$;

-- Deletes a chat with all that it has. If an answer is open, the verdict is its seq: that must be ended first.
-- The deletion is noted even if there is no chat, since a node may be about to repair one that a failover lost.
create or replace function ${schema}.chat_delete(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    moment timestamptz := statement_timestamp();
    hash bigint := ${schema}.chat_hash(chat);
    old ${schema}.stored_chat;
    open_seq bigint;
    question bigint;
begin
    select * into old from ${schema}.stored_chat x where x.shard = at_shard and x.id = chat;
    if old.key is distinct from (c ->> 'key')::bigint or (c ? 'ifExpired' and old.expires_at > moment) then
        return 'MISSING';
    end if;
    open_seq := (select x.seq from ${schema}.stored_message x
                 where x.shard = at_shard and x.chat_id = chat and x.state = 'OPEN' order by x.opened desc limit 1);
    if open_seq is not null then
        perform ${schema}.chat_renew(at_shard, chat);
        return open_seq;
    end if;
    question := (select ${schema}.chat_hash(x.id) from ${schema}.stored_message x
                 where x.shard = at_shard and x.branch = chat and x.role = 'USER'
                 order by x.seq desc limit 1);
    insert into ${schema}.deleted_chat as x values (hash, (c ->> 'stamp')::bigint, question, moment, at_shard)
    on conflict on constraint deleted_chat_pkey
    do update set key = greatest(x.key, excluded.key), deleted_at = excluded.deleted_at,
                  last_question_hash = coalesce(excluded.last_question_hash, x.last_question_hash);
    delete from ${schema}.stored_part x where x.shard = at_shard and x.chat_id = chat;
    delete from ${schema}.stored_message x where x.shard = at_shard and x.chat_id = chat;
    delete from ${schema}.stored_result x where x.shard = at_shard and x.chat_id = chat;
    delete from ${schema}.stored_file x where x.shard = at_shard and x.chat_id = chat;
    delete from ${schema}.stored_chat x where x.shard = at_shard and x.id = chat;
    perform ${schema}.chat_discard(at_shard, chat, null, null, null);
    return null;
end $$;

-- Deletes what a user wrote in another's chat. An answer that the user only asked for stays, without the user's name.
create or replace function ${schema}.chat_erase_guest(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_id text := c ->> 'id';
    its_seq bigint := c ->> 'seq';
begin
    update ${schema}.stored_chat x set version = x.version + 1 where x.shard = at_shard and x.id = chat;
    perform ${schema}.chat_revise(at_shard, chat, true);
    update ${schema}.stored_message x set user_name = null, user_realm = null, is_guest = false, request = null
    where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq and x.stream is not null;
    if not found then
        delete from ${schema}.stored_part x where x.shard = at_shard and x.chat_id = chat and x.seq = its_seq;
        delete from ${schema}.stored_message x
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq;
    end if;
    return null;
end $$;
