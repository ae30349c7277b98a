#!/bin/sh
# Writes an archive for each platform named, or for all four, and their checksums, to dist/ or $DIST.
set -eu
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
release=$(sed -n 's/^const Release = "\(.*\)"$/\1/p' internal/config/release.go)
dist=${DIST:-dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 1' HUP INT TERM
mkdir -p "$dist"

for platform; do
	name=skillyard-$release-${platform%/*}-${platform#*/}
	echo "$dist/$name.tar.gz"
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -ldflags='-s -w' -o "$stage/$name/skillyard" ./cmd/skillyard
	# Only tracked files: deploy/.env holds secrets.
	git ls-files -z README.md docs deploy examples ':!*.go' ':!examples/testdata' >"$stage/files"
	tar -c --null -T "$stage/files" -f - | tar -x -C "$stage/$name" -f -
	tar -cz -C "$stage" --owner=0 --group=0 -f "$dist/$name.tar.gz" "$name"
done
cd "$dist"
if [ "$(uname -s)" = Darwin ]; then set -- shasum -a 256; else set -- sha256sum; fi
"$@" skillyard-"$release"-*.tar.gz >SHA256SUMS
