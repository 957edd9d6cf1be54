-- The views that apps may query.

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
