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

-- Each part is [position, body]. Arrays are walked by index, since a loop over a query costs as much as a statement.
create or replace function ${schema}.chat_put_parts(at_shard int, chat text, at_seq bigint, parts jsonb) returns void
language plpgsql as $$
declare
    its_position int;
    its_body json;
begin
    for i in 0 .. jsonb_array_length(parts) - 1 loop
        its_position := parts -> i ->> 0;
        its_body := parts -> i ->> 1;
        insert into ${schema}.stored_part values (at_seq, its_position, at_shard, chat, its_body) on conflict do nothing;
        if not found then
            update ${schema}.stored_part p set body = its_body
            where p.shard = at_shard and p.chat_id = chat and p.seq = at_seq and p.position = its_position
              and p.body::text <> its_body::text;
        end if;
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

-- Whether an answer has gone on in another way since a failover lost these parts of it, as after a second decision.
create or replace function ${schema}.chat_has_rival(at_shard int, chat text, m jsonb) returns boolean
language plpgsql as $$
declare
    its_seq bigint := m #>> '{row,seq}';
    last_position int := m ->> 'lastNew';
begin
    return exists (select from ${schema}.stored_part p
                   where p.shard = at_shard and p.chat_id = chat and p.seq = its_seq and p.position = last_position);
end $$;

-- Whether a failover has lost the end of an answer since a change read it. An end does not move its chat's version on.
create or replace function ${schema}.chat_lacks_end(at_shard int, chat text, ends jsonb) returns boolean
language plpgsql as $$
declare
    its_id text;
    its_seq bigint;
    its_end timestamptz;
begin
    for i in 0 .. jsonb_array_length(ends) - 1 loop
        its_id := ends -> i ->> 'id';
        its_seq := ends -> i ->> 'seq';
        its_end := ends -> i ->> 'at';
        perform from ${schema}.stored_message x
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq
          and x.ended_at is not distinct from its_end;
        if not found then
            return true;
        end if;
    end loop;
    return false;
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
    messages jsonb := c -> 'messages';
    files jsonb := c -> 'files';
    replaced timestamptz;
    m jsonb;
begin
    verdict := case when again and ${schema}.chat_has_rival(at_shard, chat, messages -> -1) then 'MISSING'
                    when not again and c ? 'ends' and ${schema}.chat_lacks_end(at_shard, chat, c -> 'ends') then 'MISSING'
                    else ${schema}.chat_advance(at_shard, c, again or c ->> 'verb' = 'move') end;
    if verdict is not null then
        return;
    end if;
    for i in 0 .. jsonb_array_length(messages) - 1 loop
        m := messages -> i;
        continue when again and ${schema}.chat_has_rival(at_shard, chat, m);
        if m #>> '{row,cuts_from}' is not null then
            perform ${schema}.chat_cut(at_shard, chat, (m #>> '{row,cuts_from}')::bigint, (m #>> '{row,seq}')::bigint);
        end if;
        if again and replaced is null then
            replaced := case when ${schema}.chat_is_overtaken(at_shard, chat, m -> 'row') then statement_timestamp() end;
        end if;
        perform ${schema}.chat_put_message(at_shard, chat, m, replaced);
    end loop;
    for i in 0 .. jsonb_array_length(files) - 1 loop
        perform ${schema}.chat_put_file(at_shard, chat, files -> i);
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
    its_weight bigint := c ->> 'weight';
    s ${schema}.stream;
begin
    if c ?| '{folded,event}' then
        select * into s from ${schema}.stream x where x.shard = at_shard and x.name = its_stream;
    end if;
    if c ? 'folded' then
        perform from ${schema}.stored_message x
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq and x.stream = its_stream
          and x.state = 'OPEN';
        if not found or coalesce(s.state, 'FAILED') <> c ->> 'state' then
            return 'REPEATED';
        end if;
    end if;
    moment := coalesce(s.ended_at, moment);
    calls := (select coalesce(jsonb_agg(u || jsonb_build_object('endedAt', moment)), '[]') from jsonb_array_elements(calls) u);
    stamp := ${schema}.chat_revise(at_shard, chat);
    -- One that is replaced keeps its revision, since a page has been told that it is gone.
    update ${schema}.stored_message x
    set changed = case when x.replaced_at is null then stamp else x.changed end, state = c ->> 'state', ended_at = moment,
        request = its_request, deadline = its_deadline, weight = its_weight + coalesce(octet_length(x.metadata::text), 0),
        failure_code = c ->> 'failureCode', failure = c ->> 'failure', usage = coalesce(x.usage, '[]') || calls
    where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq and x.stream = its_stream;
    if not found then -- After a failover, the request that continued it may be repaired first.
        update ${schema}.stored_message x
        set changed = case when x.replaced_at is null then stamp else x.changed end, usage = calls || coalesce(x.usage, '[]')
        where x.shard = at_shard and x.chat_id = chat and x.id = its_id and x.seq = its_seq;
    elsif c ?| '{folded,hasTools}' then
        delete from ${schema}.stored_result x where x.shard = at_shard and x.chat_id = chat and x.seq = its_seq;
        found := true;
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
    if c ? 'folded' then -- Otherwise the end that follows takes "keptFor" as the retention.
        moment := statement_timestamp() + span;
        update ${schema}.stream x set retention = span, retained_until = moment, purge_at = least(x.purge_at, moment)
        where x.shard = at_shard and x.name = its_stream;
    end if;
    return null;
end $$;

-- Stores a tool's result in the tool's own transaction, if the answer's stream is still this producer's. The stream's lock
-- keeps it so until the commit. A node that pauses before that loses its session, so that the answer can go on elsewhere.
-- The words after STORED say what is left for the caller to do, as ToolCommits describes.
create or replace function ${schema}.chat_put_result(at_shard int, chat text, c jsonb) returns text language plpgsql as $$
declare
    its_stream text := c ->> 'stream';
    its_producer bigint := c ->> 'token';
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
        where s.shard = at_shard and s.name = its_stream and s.state = 'OPEN' and s.producer = its_producer;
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
