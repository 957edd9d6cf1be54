server:
  # Nothing here asks who is calling, so only this machine may.
  address: 127.0.0.1
  port: 8080

spring:
  application.name: workflow-stream-sample
  mvc.problemdetails.enabled: true
  # Runs schema.sql, for the sample's own table. The starter installs its schema by itself.
  sql.init.mode: always

sample:
  data-directory: data
  token-delay: 60ms
