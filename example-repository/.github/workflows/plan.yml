# One job for each cluster plans every team. It has no Kafka credentials, and plans against the
# latest snapshot.
name: plan
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: plan-${{ github.ref }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        cluster: [dev, prod]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit and the base, its first parent
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: .snapshot.json
          key: snapshot/${{ matrix.cluster }}/latest
          restore-keys: snapshot/${{ matrix.cluster }}/
          fail-on-cache-miss: true
      - uses: your-org/topickeeper@main
        with:
          cluster: ${{ matrix.cluster }}
          snapshot: .snapshot.json
          base: HEAD^1
