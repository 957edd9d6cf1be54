# For the Durable Streams conformance suite. Anyone who can reach the port, and any page in a browser on this machine,
# may read, write and delete every stream.
server.address: 127.0.0.1

workflow.stream.durable-streams:
  enabled: true
  allowed-origins: "*"
  # Some of the suite's tests wait out a long-poll, and have five seconds in all.
  long-poll-timeout: 1s
  # One test sends 10 MB.
  max-body-size: 16MB
