-- The chat's functions and views. They keep the rules at the top of R__functions.sql.
--
-- A chat has one lock, which is that of its run. Every change is made under it, by chat_ride().

do $$
declare
    version constant int := 1;
    oldest constant int := 1;
    installed int;
begin
    perform pg_advisory_xact_lock(${schema}.lock_key('/chat schema'));
    if to_regprocedure('${schema}.chat_schema_versions()') is not null then
        execute 'select version from ${schema}.chat_schema_versions()' into installed;
    end if;
    if installed > version then
        raise 'the chat has version %, so the functions of version % must not replace its own', installed, version;
    end if;
    execute format('create or replace function ${schema}.chat_schema_versions(out version int, out oldest int) '
                   'language sql stable as %L', format('select %s, %s', version, oldest));
end $$;

create or replace function ${schema}.chat_time(stamp bigint) returns timestamptz language sql immutable as $$
    select timezone('UTC', timestamp '1970-01-01' + stamp * interval '1 microsecond')
$$;

create or replace function ${schema}.chat_clock() returns bigint language sql as $$
    select (date_part('epoch', clock_timestamp()) * 1000000)::bigint
$$;

create or replace function ${schema}.chat_hash(id text) returns bigint language sql immutable as $$
    select hashtextextended(id, 0)
$$;

-- PostgreSQL's operators refuse JSON with a NUL or a lone surrogate, so this puts U+FFFD in their place.
create or replace function ${schema}.chat_readable(value json) returns json language sql immutable as $$
    select regexp_replace(replace(value::text, E'\\\\', E'\\u005c'), E'\\\\u(0000|d[89a-f]..)', E'\\\\ufffd', 'gi')::json
$$;

-- Reading.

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
    return query
    select 'message', null::text, m.seq, m.id, m.role, m.replaced_at, m.digest, m.state, m.created_at, m.weight, m.user_name,
           m.user_realm, m.stream, m.first_part, m.request_id, m.is_reported, m.ended_at, m.failure_code, m.failure,
           m.usage::text,
           case when m.total <= allowance then m.metadata::text end,
           case when m.total <= allowance then m.request::text end,
           case when m.total <= allowance then array(
               select p.body::text from ${schema}.stored_part p
               where p.shard = at_shard and p.chat_id = chat and p.seq = m.seq order by p.position) end,
           m.changed
    from (
        select n.*, sum(n.weight) over (order by abs(n.seq - place) rows unbounded preceding) as total
        from ((select * from ${schema}.stored_message x
               where not forwards and x.shard = at_shard and x.branch = chat
                 and x.seq < place order by x.seq desc limit max_messages)
              union all
              (select * from ${schema}.stored_message x
               where forwards and x.shard = at_shard and x.branch = chat
                 and x.seq > place order by x.seq limit max_messages)
              union all
              (select * from ${schema}.stored_message x
               where forwards and x.shard = at_shard and x.branch = chat || '/replaced'
                 and x.seq > place order by x.seq limit max_messages)
              union all
              (select * from ${schema}.stored_message x
               where changed_after is not null and x.shard = at_shard and x.chat_id = chat
                 and x.changed > changed_after and x.seq <= place order by x.changed limit max_messages)
              union all
              (select * from ${schema}.stored_message x
               where changed_after is not null and x.shard = at_shard and x.chat_id = chat and x.state = 'OPEN'
                 and coalesce(x.changed, 0) <= changed_after and x.seq <= place)) n
        order by abs(n.seq - place) limit max_messages) m;
end $$;

-- The changes. Each gets the fields that Change.java or ChatRows.java gives it. One that returns null is done, and one
-- that returns a verdict has changed nothing.

-- Raises the chat's revision, which is how its watchers learn of a change, and returns it. Whatever changes a message
-- in the history sets its "changed" to the result. A change that deletes one or puts one
-- among older ones "reshapes". A revision follows the clock, so that none is given out again after a failover.
create or replace function ${schema}.chat_revise(at_shard int, chat text, reshapes boolean default false, out stamp bigint)
language plpgsql as $$
declare
    clock bigint := ${schema}.chat_clock();
begin
    update ${schema}.stored_chat x
    set revision = greatest(x.revision + 1, clock),
        reshaped = case when reshapes then greatest(x.revision + 1, clock) else x.reshaped end
    where x.shard = at_shard and x.id = chat
    returning x.revision into stamp;
end $$;

create or replace function ${schema}.chat_put_parts(at_shard int, chat text, at_seq bigint, parts jsonb) returns void
language plpgsql as $$
declare
    part record;
begin
    for part in select key::int as position, value::json as body from jsonb_each_text(parts) loop
        insert into ${schema}.stored_part (shard, chat_id, seq, position, body)
        values (at_shard, chat, at_seq, part.position, part.body)
        on conflict on constraint stored_part_pkey do update set body = excluded.body;
    end loop;
end $$;

-- Adds a message, or else the parts that it has gained. A later request reopens it.
create or replace function ${schema}.chat_put_message(at_shard int, chat text, m jsonb, replaced timestamptz) returns void
language plpgsql as $$
declare
    r ${schema}.stored_message := jsonb_populate_record(null::${schema}.stored_message, m -> 'row');
    stamp bigint;
begin
    r.metadata := m ->> 'metadata';
    r.request := m ->> 'request';
    insert into ${schema}.stored_message
    values (r.seq, r.created_at, r.weight, r.digest, r.cuts_from, coalesce(r.replaced_at, replaced), r.opened, r.ended_at,
            r.deadline, r.first_part, at_shard, r.is_guest, r.is_reported, chat, r.id, r.role, r.state, r.user_name, r.user_realm,
            r.stream, r.request_id, r.request, r.failure_code, r.failure, r.usage, r.metadata)
    on conflict do nothing;
    if not found then
        stamp := ${schema}.chat_revise(at_shard, chat);
        update ${schema}.stored_message x
        set changed = stamp, state = r.state, opened = r.opened, ended_at = null, deadline = null, first_part = r.first_part,
            is_guest = r.is_guest, is_reported = r.is_reported, user_name = r.user_name, user_realm = r.user_realm,
            stream = r.stream, request_id = r.request_id, request = r.request, failure_code = null, failure = null,
            weight = greatest(x.weight, r.weight)
        where x.shard = at_shard and x.chat_id = chat and x.id = r.id and x.seq = r.seq and x.opened < r.opened;
        if not found then
            update ${schema}.stored_message x
            set changed = stamp, weight = greatest(x.weight, r.weight),
                deadline = case when x.stream = r.stream and r.state <> 'OPEN' then r.deadline else x.deadline end,
                request = case when x.stream = r.stream and r.state <> 'OPEN' then r.request else x.request end
            where x.shard = at_shard and x.chat_id = chat and x.id = r.id and x.seq = r.seq;
        end if;
    end if;
    perform ${schema}.chat_put_parts(at_shard, chat, r.seq, m -> 'parts');
end $$;

-- Creates the chat or moves its version on, if it is still as its writer has read it. A change that is made "again"
-- goes into whatever its chat has become. If that was lost too, it may go into a new one of the same owner.
create or replace function ${schema}.chat_advance(at_shard int, c jsonb, again boolean) returns text language plpgsql as $$
declare
    r ${schema}.stored_chat := jsonb_populate_record(null::${schema}.stored_chat, c -> 'row');
    hash bigint := ${schema}.chat_hash(r.id);
    old ${schema}.stored_chat;
    expiry timestamptz;
begin
    select * into old from ${schema}.stored_chat x where x.shard = at_shard and x.id = r.id;
    if not again and coalesce(old.version, 0) <> (c ->> 'expected')::bigint then
        return 'MISSING';
    end if;
    if old.key is distinct from r.key then
        if exists (select from ${schema}.deleted_chat d where d.shard = at_shard and d.id_hash = hash and d.key >= r.key)
            or (old.key is not null and (old.owner is distinct from r.owner or old.realm <> r.realm)) then
            return 'MISSING';
        end if;
    end if;
    r.updated_at := ${schema}.chat_time(r.version);
    r.revision := greatest(old.revision + 1, ${schema}.chat_clock()); -- As chat_revise() would, without its update.
    r.reshaped := case when again then r.revision else coalesce(old.reshaped, 0) end;
    expiry := coalesce(r.expires_at, ${schema}.renewed(case when old.key is null then r.idle_ttl else old.idle_ttl end));
    if old.key is null then
        insert into ${schema}.stored_chat (
            shard, id, key, version, revision, reshaped, updated_at, expires_at, idle_ttl, owner, realm, title)
        values (at_shard, r.id, r.key, r.version, r.revision, r.reshaped, r.updated_at, expiry, r.idle_ttl, r.owner,
                r.realm, r.title)
        on conflict do nothing; -- Under an old snapshot, this makes a conflict one to try again.
    else
        update ${schema}.stored_chat x
        set version = greatest(x.version + 1, r.version), updated_at = greatest(x.updated_at, r.updated_at),
            revision = r.revision, reshaped = r.reshaped, expires_at = case when x.idle_ttl is not null then expiry end,
            realm = coalesce(x.realm, r.realm), title = coalesce(x.title, r.title)
        where x.shard = at_shard and x.id = r.id;
    end if;
    return null;
end $$;

create or replace function ${schema}.chat_cut(at_shard int, chat text, from_seq bigint, to_seq bigint) returns void
language plpgsql as $$
declare
    moment timestamptz := statement_timestamp();
    stamp bigint := ${schema}.chat_revise(at_shard, chat);
begin
    update ${schema}.stored_message x set changed = stamp, replaced_at = moment
    where x.shard = at_shard and x.branch = chat and x.seq >= from_seq and x.seq < to_seq;
end $$;

-- Whether a message that a failover lost has been edited away, or sent again, by a change that was stored before it.
-- An edit or a regenerate that did not find its question makes its cut now.
create or replace function ${schema}.chat_is_overtaken(at_shard int, chat text, r jsonb) returns boolean
language plpgsql as $$
declare
    its_id text := r ->> 'id';
    its_seq bigint := r ->> 'seq';
    its_digest bigint := r ->> 'digest';
    edit bigint;
begin
    edit := (select min(x.seq) from ${schema}.stored_message x
             where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq > its_seq
               and (x.digest <> its_digest or x.cuts_from is not null));
    if edit is not null then
        update ${schema}.stored_message x set cuts_from = least(x.cuts_from, its_seq)
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = edit;
        perform ${schema}.chat_cut(at_shard, chat, its_seq, edit);
    end if;
    return exists (select from ${schema}.stored_message x
                   where x.shard = at_shard and x.branch in (chat, chat || '/replaced')
                     and x.seq > its_seq and (x.cuts_from <= its_seq or x.id = its_id));
end $$;

create or replace function ${schema}.chat_put_file(at_shard int, chat text, f jsonb) returns void language plpgsql as $$
declare
    since timestamptz := case when not (f ->> 'used')::boolean then statement_timestamp() end;
begin
    insert into ${schema}.stored_file as x (shard, chat_id, id, media_type, name, user_name, user_realm, unused_since)
    values (at_shard, chat, f ->> 'id', f ->> 'mediaType', f ->> 'name', f ->> 'user', f ->> 'realm', since)
    on conflict on constraint stored_file_pkey do update set unused_since = null where excluded.unused_since is null;
end $$;

create or replace function ${schema}.chat_add(at_shard int, chat text, c jsonb, again boolean, out verdict text)
language plpgsql as $$
declare
    replaced timestamptz;
    m jsonb;
begin
    verdict := ${schema}.chat_advance(at_shard, c, again or c ->> 'verb' = 'move');
    if verdict is not null then
        return;
    end if;
    for m in select jsonb_array_elements(c -> 'messages') loop
        if m #>> '{row,cuts_from}' is not null then
            perform ${schema}.chat_cut(at_shard, chat, (m #>> '{row,cuts_from}')::bigint, (m #>> '{row,seq}')::bigint);
        end if;
        if again and replaced is null then
            replaced := case when ${schema}.chat_is_overtaken(at_shard, chat, m -> 'row') then statement_timestamp() end;
        end if;
        perform ${schema}.chat_put_message(at_shard, chat, m, replaced);
    end loop;
    for m in select jsonb_array_elements(c -> 'files') loop
        perform ${schema}.chat_put_file(at_shard, chat, m);
    end loop;
end $$;

create or replace function ${schema}.chat_renew(at_shard int, chat text) returns void language plpgsql as $$
declare
    expiry timestamptz := (select ${schema}.renewed(x.idle_ttl) from ${schema}.stored_chat x
                           where x.shard = at_shard and x.id = chat);
begin
    if expiry is not null then
        update ${schema}.stored_chat x set expires_at = expiry where x.shard = at_shard and x.id = chat;
    end if;
end $$;

-- Stores what an answer's stream has added, and its event, and lets the stream expire. The answer's own node does so
-- with the stream's end. Anybody else must have folded the stream as it has ended, and the first of them wins.
create or replace function ${schema}.chat_close(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_id text := c ->> 'id';
    its_seq bigint := c ->> 'seq';
    its_stream text := c ->> 'stream';
    moment timestamptz := statement_timestamp();
    span interval := c ->> 'keptFor';
    calls jsonb := c -> 'usage';
    stamp bigint;
    its_request json := c ->> 'request';
    its_deadline timestamptz := c ->> 'deadline';
    m record;
    s record;
begin
    select x.stream, x.state, x.replaced_at, x.changed into m from ${schema}.stored_message x
    where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq;
    select x.id, x.state, x.ended_at into s from ${schema}.stream x where x.shard = at_shard and x.name = its_stream;
    if c ? 'folded' and not coalesce(m.stream = its_stream and m.state = 'OPEN'
                                     and coalesce(s.state, 'FAILED') = c ->> 'state', false) then
        return 'REPEATED';
    end if;
    moment := coalesce(s.ended_at, moment);
    calls := (select coalesce(jsonb_agg(u || jsonb_build_object('endedAt', moment)), '[]') from jsonb_array_elements(calls) u);
    stamp := ${schema}.chat_revise(at_shard, chat);
    stamp := case when m.replaced_at is null then stamp else m.changed end; -- A page has been told that it is gone.
    if m.stream = its_stream then
        delete from ${schema}.stored_result x where x.shard = at_shard and x.chat_id = chat and x.seq = its_seq;
        update ${schema}.stored_message x
        set changed = stamp, state = c ->> 'state', ended_at = moment, request = its_request, deadline = its_deadline,
            weight = (c ->> 'weight')::bigint + coalesce(octet_length(x.metadata::text), 0),
            failure_code = c ->> 'failureCode', failure = c ->> 'failure', usage = coalesce(x.usage, '[]') || calls
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq;
    else -- After a failover, the request that continued it may be repaired first.
        update ${schema}.stored_message x set changed = stamp, usage = calls || coalesce(x.usage, '[]')
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq;
    end if;
    if found then
        perform ${schema}.chat_put_parts(at_shard, chat, its_seq, c -> 'parts');
        perform ${schema}.chat_renew(at_shard, chat);
    end if;
    if c ? 'event' then
        s.id := coalesce(s.id, ${schema}.new_id(at_shard));
        insert into ${schema}.stream_event (shard, group_name, stream_id, name, state, reason)
        values (at_shard, c ->> 'group', s.id, its_stream, c ->> 'state', c ->> 'event') on conflict do nothing;
    end if;
    moment := statement_timestamp() + span;
    update ${schema}.stream x
    set retention = span, retained_until = case when x.state <> 'OPEN' then moment end,
        purge_at = case when x.state <> 'OPEN' then least(x.purge_at, moment) else x.purge_at end
    where x.shard = at_shard and x.name = its_stream;
    return null;
end $$;

-- Stores a tool's result in the tool's own transaction, if the answer's stream is still this producer's. The stream's lock
-- keeps it so until the commit. A node that pauses before that loses its session, so that the answer can go on elsewhere.
-- The words after STORED say what is left for the caller to do, as ToolCommits describes.
create or replace function ${schema}.chat_put_result(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_stream text := c ->> 'stream';
    its_token bigint := c ->> 'token';
    its_seq bigint := c ->> 'seq';
    its_key text := c ->> 'key';
    its_body json := c ->> 'body';
    has_snapshot boolean := current_setting('transaction_isolation') <> 'read committed';
begin
    perform set_config('idle_in_transaction_session_timeout', c ->> 'patience', true);
    if not ${schema}.take_lock(its_stream, 5000) then
        raise 'another transaction has the answer' using errcode = 'lock_not_available';
    end if;
    if not has_snapshot then
        perform 1 from ${schema}.stream s
        where s.shard = at_shard and s.name = its_stream and s.state = 'OPEN' and s.producer = its_token;
        if not found then
            return 'MISSING';
        end if;
    end if;
    insert into ${schema}.stored_result values (its_seq, at_shard, chat, its_key, its_body) on conflict do nothing;
    if not found then
        return 'REPEATED';
    end if;
    return concat_ws(' ', 'STORED', case when has_snapshot then 'UNCHECKED' end,
                     case when current_setting('synchronous_standby_names') <> '' then 'UNCONFIRMED' end);
end $$;

-- Takes a question and its answer out of the history, if that answer is queued. It cannot have begun while another is ahead.
create or replace function ${schema}.chat_withdraw(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_seq bigint := c ->> 'answer';
    open_seqs bigint[] := array(select x.seq from ${schema}.stored_message x
                                where x.shard = at_shard and x.chat_id = chat and x.state = 'OPEN' order by x.opened);
begin
    if its_seq <> all (open_seqs[2:]) then
        return 'MISSING';
    end if;
    update ${schema}.stored_chat x set version = x.version + 1 where x.shard = at_shard and x.id = chat;
    perform ${schema}.chat_cut(at_shard, chat, (c ->> 'question')::bigint, its_seq + 1);
    return null;
end $$;

-- Metadata is merged by the node, so it is replaced only if it is still what the node has read.
create or replace function ${schema}.chat_label(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_key bigint := c ->> 'key';
    its_id text := c ->> 'id';
    its_seq bigint := c ->> 'seq';
    earlier text := c ->> 'earlier';
    later json := c ->> 'metadata';
    growth bigint := c ->> 'growth';
    stamp bigint := ${schema}.chat_revise(at_shard, chat);
begin
    if c ? 'title' then
        update ${schema}.stored_chat x set title = c ->> 'title' where x.shard = at_shard and x.id = chat and x.key = its_key;
    elsif c ? 'realm' then
        update ${schema}.stored_chat x set realm = c ->> 'realm', version = x.version + 1
        where x.shard = at_shard and x.id = chat and x.key = its_key and coalesce(x.realm = c ->> 'realm', true);
    elsif its_id is null then
        update ${schema}.stored_chat x set metadata = later
        where x.shard = at_shard and x.id = chat and x.key = its_key and x.metadata::text is not distinct from earlier;
    else
        update ${schema}.stored_message x set changed = stamp, metadata = later, weight = x.weight + growth
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq and x.replaced_at is null
          and x.metadata::text is not distinct from earlier;
    end if;
    return case when not found then 'MISSING' end;
end $$;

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

-- Makes one change, unless the chat is locked. It is the rider of an answer's or a file's stream: see Rider.java.
create or replace function ${schema}.chat_ride(at_shard int, stream_name text, c jsonb, again boolean, out verdict text)
language plpgsql as $$
declare
    chat text := c ->> 'chat';
begin
    -- A new file changes nothing that exists, and its sender's own transaction may have the lock.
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
        return next ${schema}.chat_ride(at_shard, null, c, false);
    end loop;
    if current_setting('synchronous_standby_names') <> '' then
        perform ${schema}.await_standby(at_shard);
    end if;
end $$;

-- The views, which docs/chat-data.md describes. A later version only adds columns at their ends.

create or replace view ${schema}.chats as
select c.id, c.owner, c.realm, c.title, ${schema}.chat_readable(c.metadata) as metadata,
       ${schema}.chat_time(c.key) as created_at, c.updated_at
from ${schema}.stored_chat c;

create or replace view ${schema}.chat_messages as
select m.chat_id, c.owner, c.realm, m.id, m.seq, m.role,
       case when m.stream is null then m.user_name end as author,
       case when m.stream is null then m.user_realm end as author_realm,
       m.created_at, m.ended_at, m.replaced_at, m.state, m.failure_code, m.failure as failure_reason,
       (select string_agg(${schema}.chat_readable(p.body) ->> 'text', E'\n' order by p.position) from ${schema}.stored_part p
        where p.shard = m.shard and p.chat_id = m.chat_id and p.seq = m.seq
          and ${schema}.chat_readable(p.body) ->> 'type' = 'text') as text,
       ${schema}.chat_readable(m.metadata) as metadata
from ${schema}.stored_message m join ${schema}.stored_chat c on c.shard = m.shard and c.id = m.chat_id;

create or replace view ${schema}.chat_parts as
select p.chat_id, p.seq, p.position, ${schema}.chat_readable(p.body) ->> 'type' as type,
       ${schema}.chat_readable(p.body) as body
from ${schema}.stored_part p;

create or replace view ${schema}.chat_usage as
select m.chat_id, c.owner, c.realm, m.id as message_id, m.seq,
       coalesce((u ->> 'endedAt')::timestamptz, m.created_at) as ended_at, u ->> 'model' as model,
       (u ->> 'inputTokens')::bigint as input_tokens, (u ->> 'outputTokens')::bigint as output_tokens
from ${schema}.stored_message m join ${schema}.stored_chat c on c.shard = m.shard and c.id = m.chat_id
cross join lateral jsonb_array_elements(m.usage) u;

-- Installation.

-- Puts the tables beside those of the streams, if those are distributed and these are not yet.
create or replace function ${schema}.chat_distribute(allowed boolean default true) returns void language plpgsql as $$
declare
    relation regclass;
    helper text;
begin
    if ${schema}.is_distributed('${schema}.stored_chat') or not ${schema}.is_distributed('${schema}.stream') then
        return;
    elsif not allowed then
        raise 'they are not distributed yet; run SELECT ${schema}.chat_distribute()';
    end if;
    lock table ${schema}.stored_chat in share row exclusive mode;
    if ${schema}.is_distributed('${schema}.stored_chat') then
        return;
    end if;
    set local citus.multi_shard_modify_mode = sequential;
    foreach relation in array array['${schema}.stored_chat', '${schema}.stored_message', '${schema}.stored_part',
                                    '${schema}.stored_result', '${schema}.stored_file', '${schema}.deleted_chat']
    loop
        perform create_distributed_table(relation, 'shard', colocate_with := '${schema}.stream');
        perform truncate_local_data_after_distributing_table(relation);
    end loop;
    for helper in select pg_get_functiondef(p.oid) from pg_proc p
                  where p.pronamespace = '${schema}'::regnamespace and p.proname like 'chat%' order by p.oid
    loop
        execute helper;
    end loop;
    perform ${schema}.prepare_functions('{chat_read,chat_write}', '${schema}.stored_chat');
end $$;

select ${schema}.prepare_functions('{chat_read,chat_write}', '${schema}.stored_chat');

select ${schema}.grant_new_functions();

-- A role that may write streams may use what this transaction has created. One that may only read them is not shown
-- people's chats without a grant of its own.
do $$
declare
    granted record;
begin
    for granted in
        select c.oid::regclass as relation, case when a.grantee = 0 then 'public' else a.grantee::regrole::text end as role
        from pg_class old, aclexplode(old.relacl) a, pg_class c
        where old.oid = '${schema}.stream_segment'::regclass and a.privilege_type = 'INSERT' and a.grantee <> c.relowner
          and c.relnamespace = old.relnamespace and c.relkind in ('r', 'v') and c.relname !~ '^stream|schema_history$'
          and c.xmin = pg_current_xact_id()::xid
    loop
        execute format('grant select, insert, update, delete on %s to %s', granted.relation, granted.role);
    end loop;
end $$;
