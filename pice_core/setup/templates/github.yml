# pice on every pull request. Make both jobs required checks, and put this file and .pice/ in CODEOWNERS.
# The pull request's code runs only in the job that has no keys.
# To clear a gate, someone with write access comments `/pice approve HASH` and re-runs the job.
name: @NAME@

on: pull_request

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash
    working-directory: @FOLDER@

env:
  # Where pice is installed from, as in git+https://HOST/OWNER/pice@COMMIT. It is not on PyPI.
  PICE_SOURCE: @SOURCE@
  BASE: origin/${{ github.base_ref }}
  HEAD_SHA: ${{ github.event.pull_request.head.sha }}
  NUMBER: ${{ github.event.pull_request.number }}

jobs:
  checks:
    name: @NAME@ checks
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: read
    env:
      HALF: checks
    steps:
      - &checkout
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false

      - &python
        id: python
        uses: actions/setup-python@v7
        with:
          python-version: "3.14"
          update-environment: false # it is for pice alone, and not for your checks

      - &install
        name: Install pice
        working-directory: ${{ runner.temp }}
        env:
          PYTHON: ${{ steps.python.outputs.python-path }}
        run: pipx install --python "$PYTHON" "${PICE_SOURCE:?Set PICE_SOURCE at the top of this workflow}"

      - &approvals
        name: Read maintainers' approvals
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" |
            jq -r '.[] | .user.login + " " + (.body | split("\n")[] | scan("^/pice approve ([0-9a-f]{32,64})\\b")[0])' |
            while read -r user hash; do
              case $(gh api "repos/$GITHUB_REPOSITORY/collaborators/$user/permission" | jq -r .permission) in
                admin | write) echo "$hash" ;;
              esac
            done > "$RUNNER_TEMP/approved"

      # Install what your checks need here, unless `setup` under [checks] in .pice/config.toml does.

      - name: Run commands, guards and seam checks
        run: &evaluate |
          flags=(--base "$BASE" "--$HALF-only" --json)
          [[ $HALF == checks ]] || flags+=(--cache-dir "$RUNNER_TEMP/grades")
          while read -r hash; do flags+=(--approve "$hash"); done < "$RUNNER_TEMP/approved"

          # No verdict is still green where this half had nothing to judge, or a maintainer stands in for graders.
          excused='.cause == "empty-change"'
          if [[ $HALF == graders ]]; then
            excused+=' or .cause == "nothing-checked"'
            if [[ -z $ANTHROPIC_API_KEY$OPENAI_API_KEY ]]; then
              echo "::notice::Graders have no keys here. A maintainer who has read the change comments: /pice approve $HEAD_SHA"
              if grep -qx "$HEAD_SHA" "$RUNNER_TEMP/approved"; then excused=true; fi
            fi
          fi
          judge() {
            pice evaluate "$@" "${flags[@]}" | tee "$RUNNER_TEMP/verdict.json" ||
              jq -e ".overall_status == \"inconclusive\" and .pending_gates == [] and ($excused)" "$RUNNER_TEMP/verdict.json"
          }

          # Each plan with a contract that the pull request adds or edits, else a general contract.
          plans=()
          while IFS= read -r -d '' plan; do
            if grep -qiE '^ *## +[*_]*contract' "$plan"; then plans+=("$plan"); fi
          done < <(git diff -z --name-only --relative --diff-filter=d "$BASE...HEAD" -- .claude/plans .codex/plans)
          ((${#plans[@]})) || judge
          for plan in "${plans[@]}"; do judge "$plan"; done

  graders:
    name: @NAME@ graders
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      actions: read
      contents: read
      pull-requests: read
    env:
      HALF: graders
      GRADES: @NAME@-grades-${{ github.event.pull_request.number }}
      # Other jobs can upload artifacts too, so grades count only under a seal that needs the keys.
      SEAL: sha256sum ./*.json | openssl dgst -sha256 -hmac "$ANTHROPIC_API_KEY$OPENAI_API_KEY"
    steps:
      - *checkout
      - *python
      - *install
      - *approvals

      - name: Fetch the grades of earlier pushes
        env: &keys
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir "$RUNNER_TEMP/grades" && cd "$RUNNER_TEMP/grades"
          id=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=$GRADES" |
            jq '[.artifacts[] | select(.expired | not).id] | max // empty')
          [[ -n $id && -n $ANTHROPIC_API_KEY$OPENAI_API_KEY ]] || exit 0
          gh api "repos/$GITHUB_REPOSITORY/actions/artifacts/$id/zip" > ../grades.zip
          unzip -qjo ../grades.zip '*.json' seal || true
          bash -c "$SEAL" | cmp -s - seal || find . -mindepth 1 -delete

      - name: Grade, running none of the pull request's code
        env: *keys
        run: *evaluate

      - name: Seal the grades
        if: always()
        env: *keys
        run: cd "$RUNNER_TEMP/grades" && if compgen -G '*.json' > /dev/null; then bash -c "$SEAL" > seal; fi

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ${{ env.GRADES }}
          path: ${{ runner.temp }}/grades
          if-no-files-found: ignore
          overwrite: true
          retention-days: 14
