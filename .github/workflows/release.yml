# Pushing a tag such as v0.1.0 builds, checks and publishes that release.
name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    container:
      image: debian:12
      options: --init --privileged # for chroot, mounts and qemu
    defaults:
      run: {shell: bash}
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the program's version
        run: |
          source scripts/lib/common.sh
          [[ $GITHUB_REF_NAME == "v$(project_version)" ]] ||
            die "the tag is $GITHUB_REF_NAME, but CMakeLists.txt has version $(project_version)"
      - name: Build and check
        run: |
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
          scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  # Only this job can write, and it runs none of the project's code.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check --strict SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
