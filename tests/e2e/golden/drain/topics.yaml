topics:
  - {name: clicks}
  - {name: moved}
  - {name: orders, config: {retention.ms: 7d}}
quotas:
  - {user: alice, config: {producer_byte_rate: 1MiB}}
