name: apply
on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: apply

jobs:
  apply:
    runs-on: ubuntu-24.04 # or a runner that can reach the brokers
    strategy:
      max-parallel: 1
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
          command: apply
          cluster: ${{ matrix.cluster }}
          args: --command-config=${{ runner.temp }}/client.properties
      # Even an apply that failed may have changed the cluster.
      - id: snapshot
        if: ${{ !cancelled() }}
        uses: your-org/topickeeper@main
        with:
          command: snapshot
          cluster: ${{ matrix.cluster }}
          snapshot: .snapshot.json
          args: --command-config=${{ runner.temp }}/client.properties
      - if: ${{ !cancelled() && steps.snapshot.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: .snapshot.json
          key: snapshot/${{ matrix.cluster }}/${{ github.run_id }}-${{ github.run_attempt }}
