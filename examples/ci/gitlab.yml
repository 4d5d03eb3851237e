# Copy this job into .gitlab-ci.yml, or include the file, and turn on "Pipelines must succeed".
# It reports a request's proof and its gate. It fails on source that is neither proved nor
# excused, and on a closed phase that the request would reopen.
# The request's own code runs here, so protect every variable that holds a secret.
kelix:
  # Name the image of your tests here. It needs git 2.38 or later, curl and tar.
  image: buildpack-deps:stable
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  needs: []
  interruptible: true
  timeout: 30m
  variables:
    GIT_DEPTH: "0" # the receipts are in the history
    # Set the project's variable KELIX_ARCHIVE to the address of a release archive for Linux.
    # If forks send you requests, set it here instead.
  before_script:
    - |
      folder=$(mktemp -d)
      curl -fsSL -o "$folder/kelix.tar.gz" "${KELIX_ARCHIVE:?set it to the address of a release archive of kelix}"
      tar -xzf "$folder/kelix.tar.gz" -C "$folder" --strip-components=1
      export PATH="$folder:$PATH"
  script:
    # A fork's pipeline runs in the fork, whose own copy of the base may be old or edited.
    - |
      target=origin
      [ "$CI_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ] || target=$CI_MERGE_REQUEST_PROJECT_URL.git
      git fetch --no-tags "$target" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/request/base"
    - kelix prove --request --base refs/remotes/request/base
