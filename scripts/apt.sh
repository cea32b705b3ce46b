# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fetching from any suite of Debian, through this machine's mirror, without installing anything.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# apt SUITE PROGRAM ARG...: apt-get or apt-cache, with state of its own and nothing installed.
# SUITE can be "host", for this machine's own sources, or name an architecture: bookworm+arm64.
apt() {
	local state=$CACHE/apt-$1 options=()

	[ "$1" = host ] ||
		options=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-)
	[[ $1 != *+* ]] || options+=(-o APT::Architecture="${1#*+}" -o APT::Architectures="${1#*+}")
	"$2" -o Dir::State::Lists="$state/lists" -o Dir::State::status=/dev/null \
		-o Dir::Cache="$state" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "${options[@]}" "${@:3}"
}

# mirror LABEL: where this machine gets Debian or Debian-Security from, if it does.
mirror() {
	[ -d "$CACHE/apt-host/lists" ] || update_lists host
	# shellcheck disable=SC2016 # apt's own placeholder
	apt host apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

sources_of() {
	local main security prefix="deb [signed-by=$DEBIAN_KEYRING]"

	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[ -n "$main" ] || { rm -rf "$CACHE/apt-host"; die "no Debian mirror in apt's sources"; }
	echo "$prefix $main $1 main"
	# A host that runs unstable names no security mirror. By custom it lies beside the main one.
	case $1 in
	unstable) ;;
	experimental) echo "$prefix $main unstable main" ;;
	*) echo "$prefix ${security:-${main%/}-security} $1-security main" ;;
	esac
}

update_lists() {
	local state=$CACHE/apt-$1 sources

	mkdir -p "$state/lists/partial"
	if [ "$1" != host ]; then
		sources=$(sources_of "${1%+*}")
		echo "$sources" >"$state/sources.list"
	fi
	# An unrelated source may be down; what we need is checked when we ask for it.
	locked "$state" apt "$1" apt-get -qq update >&2 || say "apt could not update every list"
}

# dependencies SUITE PACKAGE REGEX: those of PACKAGE's direct dependencies that match.
dependencies() {
	apt "$1" apt-cache depends "$2" | awk '/Depends:/ { print $NF }' | grep -E "$3"
}

# with_dependencies SUITE ARG...: every package that `apt-get install ARG...` takes from nothing.
with_dependencies() {
	apt "$1" apt-get -s --no-install-recommends install "${@:2}" | awk '$1 == "Inst" { print $2 }'
}

# unpack SUITE DIRECTORY PACKAGE...
unpack() {
	local deb debs=$2.debs

	mkdir -p "$debs" "$2"
	(cd "$debs" && apt "$1" apt-get -qq download "${@:3}" >&2)
	for deb in "$debs"/*.deb; do
		dpkg -x "$deb" "$2"
	done
	rm -r "$debs"
}
