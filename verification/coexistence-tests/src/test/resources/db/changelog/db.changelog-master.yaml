databaseChangeLog:
  - changeSet:
      id: invoices
      author: app
      changes:
        - sql:
            sql: create table invoice (id bigint primary key)
