server:
  # Nothing here asks who is calling, so only this machine may.
  address: 127.0.0.1
  port: 8080

spring:
  application.name: workflow-stream-sample
  mvc.problemdetails.enabled: true

# An answer whose process was killed counts as running for this long.
workflow.stream.lease-time: 10s

sample:
  data-directory: data
  token-delay: 60ms
