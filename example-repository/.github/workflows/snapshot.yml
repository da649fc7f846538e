# Catches changes made by hand; `apply` takes a snapshot of its own. Pull requests can read the
# default branch's cache, but cannot write to it.
name: snapshot
on:
  schedule:
    - cron: 17 * * * *
  workflow_dispatch:

permissions:
  contents: read

jobs:
  snapshot:
    runs-on: ubuntu-24.04 # or a runner that can reach the brokers
    strategy:
      fail-fast: false
      matrix:
        cluster: [dev, prod]
    environment: ${{ matrix.cluster }}
    steps:
      - uses: actions/checkout@v4
      - name: Write the credentials
        env:
          PROPERTIES: ${{ secrets.KAFKA_CLIENT_PROPERTIES }}
        run: umask 077 && printenv PROPERTIES >"$RUNNER_TEMP/client.properties"
      - uses: your-org/topickeeper@main
        with:
          command: snapshot
          cluster: ${{ matrix.cluster }}
          snapshot: .snapshot.json
          args: --command-config=${{ runner.temp }}/client.properties
      - uses: actions/cache/save@v4
        with:
          path: .snapshot.json
          key: snapshot/${{ matrix.cluster }}/${{ github.run_id }}-${{ github.run_attempt }}
