# make dist runs this. It builds packages, and publishes nothing.
version: 2
project_name: kelix

builds:
  - main: ./cmd/kelix
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [urfave_cli_no_docs]
    ldflags: ["-s -w -X main.version={{ .Version }} -X main.releaseFeed={{ .Env.RELEASE_FEED }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]

snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - LICENSE
      - docs/README.md
      - docs/*/*
      - examples/ci/*
      - {src: docs/kelix.1, dst: man, strip_parent: true}
      - {src: bin/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: "{{ .Env.MAINTAINER }}"
    description: |-
      Runs coding agents on a plan, unattended
      kelix starts a fresh agent for each task, runs the project's checks itself,
      and lands only what passed.
    license: Apache-2.0
    section: devel
    dependencies: ["git (>= 1:2.38)"]
    contents:
      - {src: docs/kelix.1, dst: /usr/share/man/man1/kelix.1}
      - {src: bin/completions/kelix.bash, dst: /usr/share/bash-completion/completions/kelix}
      - {src: bin/completions/kelix.zsh, dst: /usr/share/zsh/vendor-completions/_kelix}
      - {src: bin/completions/kelix.fish, dst: /usr/share/fish/vendor_completions.d/kelix.fish}
      - {src: LICENSE, dst: /usr/share/doc/kelix/copyright}
      - {src: docs/README.md, dst: /usr/share/doc/kelix/README.md}
      - {src: docs/start/*, dst: /usr/share/doc/kelix/start/}
      - {src: docs/guides/*, dst: /usr/share/doc/kelix/guides/}
      - {src: docs/reference/*, dst: /usr/share/doc/kelix/reference/}
      - {src: docs/contributing/*, dst: /usr/share/doc/kelix/contributing/}
      - {src: examples/ci/*, dst: /usr/share/doc/kelix/examples/ci/}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
