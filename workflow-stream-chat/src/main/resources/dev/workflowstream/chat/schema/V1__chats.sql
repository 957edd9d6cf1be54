-- The chat's tables. Apps query the views of R__chat.sql, which runs next, in the same transaction.
--
-- A chat's rows lie in the shard of its run. Each key ends with the shard, as Citus needs.
-- A stamp is a node's time in microseconds, raised above the chat's last one. So unlike a counter it is not given out
-- again after a failover, and a message that is written again takes its old place.
-- Users' JSON is json and not jsonb, which refuses NUL and lone surrogates.

create table ${schema}.stored_chat (
    key        bigint      not null, -- the stamp of its creation, which tells it from other chats that have had its id
    version    bigint      not null, -- the stamp of the last change to its messages
    revision   bigint      not null, -- rises with every change that a page can see; see chat_revise()
    reshaped   bigint      not null, -- the last revision that a page can follow only by loading the history again
    updated_at timestamptz not null,
    expires_at timestamptz,
    idle_ttl   interval,
    shard      int         not null,
    id         text collate "C" not null,
    owner      text collate "C",
    realm      text collate "C",     -- the owner's; null if only the name is known
    title      text,
    metadata   json,
    primary key (id, shard)
);

create index stored_chat_by_owner on ${schema}.stored_chat (owner, coalesce(realm, chr(1)), updated_at) where owner is not null;
create index stored_chat_to_expire on ${schema}.stored_chat (expires_at) where expires_at is not null;

create table ${schema}.stored_message (
    seq          bigint      not null, -- the stamp that orders it
    created_at   timestamptz not null,
    weight       bigint      not null, -- see Json.weight
    digest       bigint,               -- of a question's content
    cuts_from    bigint,               -- it replaced the messages from this seq up to its own
    replaced_at  timestamptz,
    opened       bigint,               -- the stamp of the request that its stream answers. Open answers run in its order
    ended_at     timestamptz,
    deadline     timestamptz,          -- the earliest of the approvals that it waits for
    first_part   int,                  -- where that request's parts begin
    shard        int         not null,
    is_guest     boolean     not null, -- whether its user is not the chat's owner
    is_reported  boolean,              -- whether its end gives an event
    chat_id      text collate "C" not null,
    id           text collate "C" not null, -- unique among those that are not replaced
    role         text        not null,
    state        text        not null,
    user_name    text collate "C",     -- its author, or who asked if it has a stream
    user_realm   text collate "C",     -- null if only the name is known
    stream       text collate "C",     -- null unless an agent gives it
    request_id   text,
    request      json,                 -- kept only while the agent may be asked again, by another node or later
    failure_code text,
    failure      text,
    usage        jsonb,                -- one object for each model call
    metadata     json,
    changed      bigint,               -- the chat's revision when it was last changed or replaced; null if never
    -- The history is read by this alone, so that no plan takes the wrong index and walks the whole chat.
    branch       text collate "C" generated always as (
                     case when replaced_at is null then chat_id else chat_id || '/replaced' end) stored,
    primary key (chat_id, id, seq, shard)
);

create index stored_message_in_order on ${schema}.stored_message (branch, seq);
create index stored_message_open on ${schema}.stored_message (chat_id, opened) where state = 'OPEN';
create index stored_message_to_expire on ${schema}.stored_message (deadline) where deadline is not null and replaced_at is null;
create index stored_message_changed on ${schema}.stored_message (chat_id, changed) where changed is not null;
create index stored_message_of_guest on ${schema}.stored_message (user_name) where is_guest;

create table ${schema}.stored_part (
    seq      bigint not null,
    position int    not null,
    shard    int    not null,
    chat_id  text collate "C" not null,
    body     json   not null,
    primary key (chat_id, seq, position, shard)
) with (toast_tuple_target = 8160); -- Compressing a usual answer would cost more than storing it.

-- The result of a transactional tool, which commits with the tool's own writes. It goes when its answer's parts are stored.
create table ${schema}.stored_result (
    seq     bigint not null,
    shard   int    not null,
    chat_id text collate "C" not null,
    key     text collate "C" not null,
    body    json   not null,
    primary key (chat_id, seq, key, shard)
);

-- The bytes are the stream chat:<chat_id>/files/<id>.
create table ${schema}.stored_file (
    unused_since timestamptz,          -- null once a message has it
    shard        int  not null,
    chat_id      text collate "C" not null,
    id           text collate "C" not null,
    media_type   text not null,
    name         text,
    user_name    text collate "C",
    user_realm   text collate "C",
    primary key (chat_id, id, shard)
);

create index stored_file_by_user on ${schema}.stored_file (user_name) where user_name is not null;
create index stored_file_unused on ${schema}.stored_file (unused_since) where unused_since is not null;

-- Keeps a page that is still open, or a node that repairs a turn, from bringing a deleted chat back. Ids are hashed.
create table ${schema}.deleted_chat (
    id_hash            bigint      not null,
    key                bigint      not null, -- a stamp above the key of every deleted chat with this id
    last_question_hash bigint,
    deleted_at         timestamptz not null,
    shard              int         not null,
    primary key (id_hash, shard)
);

create index deleted_chat_by_age on ${schema}.deleted_chat (deleted_at);

-- Has a row once the chats of version 0.2.0 have been moved here.
create table ${schema}.chat_move (done boolean primary key);
