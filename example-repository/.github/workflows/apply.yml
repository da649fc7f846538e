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
