#!/bin/sh
# Installs the system packages that are missing for a purpose, after saying which.
set -eu

usage() {
	echo "usage: deploy/setup.sh [run|test|lint]" >&2
	exit 2
}

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

on_path() { command -v "$1" >/dev/null 2>&1; }

# The same places and oldest version as internal/db/cluster/binaries.go.
has_postgresql() {
	for server in "$(command -v postgres || true)" /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres \
		/usr/libexec/postgresql*/postgres /usr/lib/postgresql[0-9]*/bin/postgres \
		/opt/homebrew/opt/postgresql*/bin/postgres /usr/local/opt/postgresql*/bin/postgres \
		/home/linuxbrew/.linuxbrew/opt/postgresql*/bin/postgres \
		/Applications/Postgres.app/Contents/Versions/*/bin/postgres /usr/local/pgsql/bin/postgres /usr/bin/postgres; do
		case $("$server" --version 2>/dev/null) in
		*"(PostgreSQL) 1"[4-9]* | *"(PostgreSQL) "[2-9][0-9]*) return 0 ;;
		esac
	done
	return 1
}

# The sandbox sees no home folder, so on Linux a Python from pyenv or the like does not count.
has_python() {
	if [ "$system" = Darwin ]; then set -- python3; else set -- /usr/bin/python3 /usr/local/bin/python3; fi
	for python; do
		"$python" -c 'import json, sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null && return 0
	done
	return 1
}

# It must belong to the Python that runs skills, which has_python leaves in $python.
has_module() { has_python && "$python" -I -c "import $1" 2>/dev/null; }

# A PDF takes its Chinese characters from this font. The same places as internal/export/pdf/fonts.go.
has_chinese_font() {
	for folder in truetype/droid google-droid-sans-fonts droid droid-nonlatin truetype; do
		[ -f "/usr/share/fonts/$folder/DroidSansFallbackFull.ttf" ] && return 0
	done
	return 1
}

has() {
	case $1 in
	postgresql) has_postgresql ;;
	python) has_python ;;
	pip) has_module pip ;;
	requests | psycopg2) [ "$system" = Darwin ] || has_module "$1" ;;
	bubblewrap) [ "$system" = Darwin ] || on_path bwrap ;;
	chinese-font) [ "$system" = Darwin ] || has_chinese_font ;;
	chromium)
		on_path chromium || on_path chromium-browser || on_path google-chrome ||
			[ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]
		;;
	haproxy) on_path haproxy || [ -x /usr/sbin/haproxy ] ;;
	# A version manager's shim can be on PATH with nothing behind it.
	*) "$1" --version >/dev/null 2>&1 ;;
	esac
}

find_missing() {
	missing=
	for need in $needs; do
		has "$need" || missing="$missing $need"
	done
}

packages_for() {
	case $manager:$1 in
	dnf:postgresql | zypper:postgresql) echo postgresql-server postgresql-contrib ;;
	apk:postgresql) echo postgresql postgresql-contrib ;;
	brew:postgresql) echo postgresql@17 ;;
	pacman:python | brew:python) echo python ;;
	*:python) echo python3 ;;
	pacman:pip | pacman:requests | pacman:psycopg2) echo "python-$1" ;;
	apk:pip | apk:requests | apk:psycopg2) echo "py3-$1" ;;
	brew:pip) echo python ;;
	*:pip | *:requests | *:psycopg2) echo "python3-$1" ;;
	apt-get:chromium) if grep -qs '^ID=ubuntu' /etc/os-release; then echo chromium-browser; else echo chromium; fi ;;
	apt-get:chinese-font) echo fonts-droid-fallback ;;
	dnf:chinese-font) echo google-droid-sans-fonts ;;
	pacman:chinese-font) echo ttf-droid ;;
	apk:chinese-font) echo font-droid-nonlatin ;;
	zypper:chinese-font) echo google-droid-fonts ;;
	brew:chromium) echo google-chrome ;;
	dnf:flake8 | dnf:mypy | zypper:flake8 | zypper:mypy) echo "python3-$1" ;;
	apk:flake8 | apk:mypy) echo "py3-$1" ;;
	pacman:flake8) echo python-flake8 ;;
	dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
	*) echo "$1" ;;
	esac
}

choose_manager() {
	for manager in apt-get dnf pacman apk zypper brew; do
		on_path "$manager" && break
		manager=
	done
	case $manager in
	apt-get) install="apt-get install -y --no-install-recommends" ;;
	dnf) install="dnf install -y" ;;
	pacman) install="pacman -S --needed --noconfirm" ;;
	apk) install="apk add --no-cache" ;;
	zypper) install="zypper --non-interactive install" ;;
	brew) install="brew install" ;;
	*) fail "Skillyard needs:$missing." "Found none of apt, dnf, pacman, apk, zypper or Homebrew. Install those yourself, then try again." ;;
	esac
}

choose_sudo() {
	sudo=
	[ "$manager" = brew ] || [ "$(id -u)" = 0 ] && return
	if on_path sudo && { sudo -n true 2>/dev/null || sudo -v; }; then
		sudo=sudo
		return
	fi
	fail "Installing needs root, and sudo is not available to you. Ask an administrator to run this, then try again:" \
		"    $install$packages"
}

prepare_apt() {
	$sudo apt-get -o DPkg::Lock::Timeout=120 update || echo "Some package lists did not update; trying with the rest." >&2
	install="env DEBIAN_FRONTEND=noninteractive $install -o DPkg::Lock::Timeout=120"
	case $missing in *postgresql*)
		# Debian's package would otherwise make and start a cluster of its own, which we do not use.
		override=/etc/postgresql-common/createcluster.d/skillyard-setup.conf
		trap '$sudo rm -f "$override"' EXIT
		trap 'exit 1' HUP INT TERM
		$sudo mkdir -p "${override%/*}"
		echo "create_main_cluster = false" | $sudo tee "$override" >/dev/null
		;;
	esac
}

[ $# -le 1 ] || usage
case ${1:-run} in
run) needs="postgresql python pip bubblewrap chinese-font" ;;
test) needs="postgresql python pip bubblewrap chinese-font chromium curl git haproxy requests psycopg2" ;;
lint) needs="flake8 mypy shellcheck" ;;
*) usage ;;
esac
system=$(uname -s)

find_missing
[ -n "$missing" ] || exit 0
choose_manager
packages=
for need in $missing; do
	packages="$packages $(packages_for "$need")"
done
echo "Skillyard needs:$missing. Installing with $manager:$packages"

choose_sudo
[ "$manager" != apt-get ] || prepare_apt
# shellcheck disable=SC2086 # These are lists of words.
$sudo $install $packages || fail "$manager could not install$packages. Fix what it reported above, then try again."

find_missing
[ -z "$missing" ] || fail "Still missing after the install:$missing." \
	"This system's package may be too old: Skillyard needs PostgreSQL 14 and Python 3.9, or later."
