# Copy this to .github/workflows/kelix.yml, and require the check "kelix" in the base's rules.
# It reports a request's proof and its gate. It fails on source that is neither proved nor
# excused, and on a closed phase that the request would reopen.
name: kelix

# The request's own code runs here, so never change this to pull_request_target, and give it no secret.
on: [pull_request, merge_group]

permissions:
  contents: read

jobs:
  kelix:
    # A merge queue waits for each required check, and takes a skipped one as passed.
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the receipts are in the history
          persist-credentials: false

      # Set up your toolchain here, as in the workflow that runs your tests.

      - name: Install kelix
        env:
          # The address of a release archive for Linux. If forks send you requests, write it here.
          KELIX_ARCHIVE: ${{ vars.KELIX_ARCHIVE }}
        run: |
          folder=$(mktemp -d)
          curl -fsSL -o "$folder/kelix.tar.gz" "${KELIX_ARCHIVE:?set it to the address of a release archive of kelix}"
          tar -xzf "$folder/kelix.tar.gz" -C "$folder" --strip-components=1
          echo "$folder" >> "$GITHUB_PATH"

      - name: Judge the request
        # The report quotes the request, so the runner takes no commands from it, and the summary indents it as code.
        run: |
          report=$(mktemp) token=$(mktemp -u XXXXXXXXXXXX)
          exec 2>&1
          echo "::stop-commands::$token"
          kelix prove --request --base "refs/remotes/origin/$GITHUB_BASE_REF" > "$report" || status=$?
          cat "$report"
          sed 's/^/    /' "$report" >> "$GITHUB_STEP_SUMMARY"
          echo "::$token::"
          exit "${status:-0}"
