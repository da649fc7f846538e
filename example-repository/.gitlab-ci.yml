default:
  image:
    name: $TOPICKEEPER_IMAGE
    entrypoint: [""] # The runner starts a shell, and the image's entrypoint is topickeeper.

stages: [plan, apply, snapshot]

.each-cluster:
  parallel:
    matrix:
      - CLUSTER: [dev, prod]

# Has no Kafka credentials: it plans against the default branch's latest snapshot.
plan:
  extends: .each-cluster
  stage: plan
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    # The checkout belongs to root and the job runs as another user, which git must be told to allow.
    GIT_CONFIG_COUNT: 1
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR
  script:
    - >
      curl --fail --location --output .snapshot.json --get
      ${CI_SERVER_TLS_CA_FILE:+--cacert "$CI_SERVER_TLS_CA_FILE"}
      --data-urlencode "job=snapshot: [$CLUSTER]" --data-urlencode "job_token=$CI_JOB_TOKEN"
      "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/.snapshot.json"
    - >
      topickeeper plan --cluster "$CLUSTER" --snapshot .snapshot.json
      --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --comment

apply:
  extends: .each-cluster
  stage: apply
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment: $CLUSTER
  resource_group: $CLUSTER
  script:
    - topickeeper apply --cluster "$CLUSTER" --command-config "$KAFKA_CLIENT_PROPERTIES" --yes

# Runs after each apply, and on a pipeline schedule.
snapshot:
  extends: .each-cluster
  stage: snapshot
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  environment:
    name: $CLUSTER
    action: prepare
  script:
    - >
      topickeeper snapshot --cluster "$CLUSTER" --command-config "$KAFKA_CLIENT_PROPERTIES"
      --out .snapshot.json
  artifacts:
    paths: [.snapshot.json]
    expire_in: 1 week
