-- Reading a chat.

-- One row for the chat, or for its deletion. Then each message that has one of the ids, without its content. Then the
-- open answers in their order, likewise. Then the messages beside a place, nearest first: the history before it, or if
-- "forwards" all messages after it. Those have their content while their weights add up to no more than the allowance.
-- The place may be that of the first id.
-- With "changed_after", the messages up to the place that are open or have changed since that revision are among them.
create or replace function ${schema}.chat_read(
    at_shard int, chat text, ids text[], at_first_id boolean, place bigint, forwards boolean, max_messages int,
    allowance bigint, changed_after bigint)
returns table (
    kind text, chat_json text, seq bigint, id text, role text, replaced_at timestamptz, digest bigint, state text,
    created_at timestamptz, weight bigint, user_name text, user_realm text, stream text, first_part int, request_id text,
    is_reported boolean, ended_at timestamptz, failure_code text, failure text, usage text, metadata text, request text,
    parts text[], changed bigint)
language plpgsql stable set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
    hash bigint;
    sought text;
begin
    select 'chat', c.metadata::text, json_build_object(
               'key', c.key, 'version', c.version, 'owner', c.owner, 'realm', c.realm, 'title', c.title,
               'revision', c.revision, 'reshaped', c.reshaped, 'era', ${schema}.era(),
               'updatedAt', c.updated_at, 'needsRenewal', ${schema}.needs_renewal(c.expires_at, c.idle_ttl))::text
    into kind, metadata, chat_json from ${schema}.stored_chat c where c.shard = at_shard and c.id = chat;
    if not found then
        hash := ${schema}.chat_hash(chat);
        select 'deleted', json_build_object('key', d.key, 'hadQuestion', d.last_question_hash = ${schema}.chat_hash(ids[1]))::text
        into kind, chat_json from ${schema}.deleted_chat d where d.shard = at_shard and d.id_hash = hash;
        if found then
            return next;
        end if;
        return;
    end if;
    return next;
    kind := 'known';
    metadata := null;
    chat_json := null;
    foreach sought in array ids loop
        for seq, id, role, replaced_at, digest in
            select m.seq, m.id, m.role, m.replaced_at, m.digest from ${schema}.stored_message m
            where m.shard = at_shard and m.chat_id = chat and m.id = sought
        loop
            return next;
            if at_first_id and sought = ids[1] and replaced_at is null then
                place := greatest(place, seq);
            end if;
        end loop;
    end loop;
    if max_messages = 0 then
        return;
    end if;
    kind := 'open';
    for seq, id, stream in
        select m.seq, m.id, m.stream from ${schema}.stored_message m
        where m.shard = at_shard and m.chat_id = chat and m.state = 'OPEN' order by m.opened
    loop
        return next;
    end loop;
    -- The branches carry only a row's address, since each of their columns costs time when the query starts.
    return query
    select 'message', null::text, m.seq, m.id, m.role, m.replaced_at, m.digest, m.state, m.created_at, m.weight, m.user_name,
           m.user_realm, m.stream, m.first_part, m.request_id, m.is_reported, m.ended_at, m.failure_code, m.failure,
           m.usage::text,
           case when n.total <= allowance then m.metadata::text end,
           case when n.total <= allowance then m.request::text end,
           case when n.total <= allowance then array(
               select p.body::text from ${schema}.stored_part p
               where p.shard = at_shard and p.chat_id = chat and p.seq = m.seq order by p.position) end,
           m.changed
    from (
        select n.address, sum(n.weight) over (order by abs(n.seq - place) rows unbounded preceding) as total
        from ((select x.ctid as address, x.seq, x.weight from ${schema}.stored_message x
               where not forwards and x.shard = at_shard and x.branch = chat
                 and x.seq < place order by x.seq desc limit max_messages)
              union all
              (select x.ctid as address, x.seq, x.weight from ${schema}.stored_message x
               where forwards and x.shard = at_shard and x.branch = chat
                 and x.seq > place order by x.seq limit max_messages)
              union all
              (select x.ctid as address, x.seq, x.weight from ${schema}.stored_message x
               where forwards and x.shard = at_shard and x.branch = chat || '/replaced'
                 and x.seq > place order by x.seq limit max_messages)
              union all
              (select x.ctid as address, x.seq, x.weight from ${schema}.stored_message x
               where changed_after is not null and x.shard = at_shard and x.chat_id = chat
                 and x.changed > changed_after and x.seq <= place order by x.changed limit max_messages)
              union all
              (select x.ctid as address, x.seq, x.weight from ${schema}.stored_message x
               where changed_after is not null and x.shard = at_shard and x.chat_id = chat and x.state = 'OPEN'
                 and coalesce(x.changed, 0) <= changed_after and x.seq <= place)) n
        order by abs(n.seq - place) limit max_messages) n
    cross join lateral (select * from ${schema}.stored_message x where x.shard = at_shard and x.ctid = n.address limit 1) m;
end $$;
