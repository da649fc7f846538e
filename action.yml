name: topickeeper
description: Validate, plan or apply Kafka topic manifests, and keep the plan in a pull request comment

inputs:
  command:
    description: validate, plan, apply or snapshot
    default: plan
  paths:
    description: Manifest files or folders, one a line. By default, those that topickeeper.yaml names.
    default: ""
  cluster:
    description: The cluster's name in topickeeper.yaml
    default: ""
  owner:
    description: The owners to act for, one a line. By default, all that topickeeper.yaml names.
    default: ""
  secrets-dir:
    description: For apply, the folder with the passwords of scramUsers
    default: ""
  snapshot:
    description: The file that plan reads in place of the cluster, or that snapshot writes
    default: ""
  base:
    description: For plan and validate, the git revision to compare with. It must have been fetched.
    default: ""
  comment:
    description: Whether plan keeps a pull request comment. If it cannot, it writes the job summary.
    default: "true"
  args:
    description: More arguments, one a line
    default: ""
  token:
    description: The token to comment with
    default: ${{ github.token }}
  working-directory:
    description: The folder that holds topickeeper.yaml
    default: .
  download-url:
    description: The folder with the release's files. By default, the release of the Action's repository.
    default: ""
  sha256:
    description: The checksum that the downloaded program must have. By default, that in SHA256SUMS.
    default: ""

outputs:
  changed:
    description: After plan, "true" if there are changes
    value: ${{ steps.run.outputs.changed }}

runs:
  using: composite
  steps:
    - name: Download topickeeper unless it is on PATH
      id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_DOWNLOAD_URL: ${{ inputs.download-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/lib/action" download

    - name: Restore an earlier build
      id: restore
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/topickeeper
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build topickeeper unless it was restored
      if: steps.download.outputs.cache-key != ''
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/lib/action" build

    - name: Save the build
      if: steps.download.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/topickeeper
        key: ${{ steps.download.outputs.cache-key }}

    - name: Run topickeeper
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs arrive as variables, so that the shell never parses them.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_OWNER: ${{ inputs.owner }}
        INPUT_SECRETS_DIR: ${{ inputs.secrets-dir }}
        INPUT_SNAPSHOT: ${{ inputs.snapshot }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        words=("$INPUT_COMMAND")
        add_flag() { [[ -z $2 ]] || words+=("$1" "$2"); }
        add_lines() { while read -r line; do [[ -z $line ]] || words+=("${2-}$line"); done <<<"$1"; }

        add_lines "$INPUT_PATHS"
        add_flag --cluster "$INPUT_CLUSTER"
        [[ $INPUT_COMMAND == snapshot ]] || add_lines "$INPUT_OWNER" --owner=
        case $INPUT_COMMAND in
          validate)
            words+=(--output github)
            add_flag --base "$INPUT_BASE"
            ;;
          plan)
            words+=(--output github --detailed-exitcode)
            add_flag --base "$INPUT_BASE"
            add_flag --snapshot "$INPUT_SNAPSHOT"
            [[ $INPUT_COMMENT != true ]] || words+=(--comment)
            ;;
          apply)
            words+=(--output github --yes)
            add_flag --secrets-dir "$INPUT_SECRETS_DIR"
            ;;
          snapshot) words+=(--out "${INPUT_SNAPSHOT:?the snapshot input must name a file}") ;;
          *)
            echo "::error::the command input must be validate, plan, apply or snapshot"
            exit 1
            ;;
        esac
        add_lines "$INPUT_ARGS"

        status=0
        topickeeper "${words[@]}" || status=$?
        case $INPUT_COMMAND:$status in
          plan:0) echo changed=false >>"$GITHUB_OUTPUT" ;;
          plan:2) echo changed=true >>"$GITHUB_OUTPUT" ;;
          *) exit "$status" ;;
        esac
