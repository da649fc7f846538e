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

outputs:
  changed:
    description: After plan, "true" if there are changes
    value: ${{ steps.run.outputs.changed }}

runs:
  using: composite
  steps:
    - name: Build topickeeper unless it is on PATH
      shell: bash
      run: |
        if ! command -v topickeeper >/dev/null; then
          "$GITHUB_ACTION_PATH/scripts/build"
          echo "$GITHUB_ACTION_PATH/build" >>"$GITHUB_PATH"
        fi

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
