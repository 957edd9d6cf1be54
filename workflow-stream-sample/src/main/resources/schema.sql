create table if not exists sample_run (
    id         text primary key,
    stream_id  bigint not null unique,
    prompt     text not null,
    state      text not null default 'OPEN',
    started_at timestamptz not null default now()
);
alter table sample_run add column if not exists reason text;
