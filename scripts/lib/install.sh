# shellcheck shell=bash
# Messages, and installing tools from Debian, conda-forge and Maven.
# Everything here reports on stderr, so a caller's stdout stays its own.

cache=${SWITCHYARD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/switchyard}

say() { echo "${0##*/}: $*" >&2; }

die() {
	say "$*"
	exit 1
}

has() { command -v "$1" >/dev/null; }

# quietly COMMAND... shows the command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) && return
	tail -n 40 <<<"$output" >&2
	return 1
}

# locked FILE COMMAND... runs the command in a subshell that holds a lock on FILE.
locked() {
	mkdir -p "${1%/*}"
	(
		flock 9
		"${@:2}"
	) 9>"$1"
}

# need_debian COMMAND_OR_PATH PACKAGE... installs the packages unless the first argument exists.
need_debian() {
	if has "$1" || [[ $1 == /* && -e $1 ]]; then return; fi
	locked "$cache/apt.lock" apt_install "${@:2}"
}

apt_install() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
	has apt-get || die "install the equivalent of Debian's $*"
	if ((EUID != 0)); then
		sudo -n true 2>/dev/null || die "run as root: apt-get install $*"
		apt=(sudo "${apt[@]}")
	fi
	say "installing $* from Debian"
	quietly "${apt[@]}" update || die "cannot update Debian's package lists"
	quietly "${apt[@]}" install -y --no-install-recommends "$@" || die "cannot install $*"
}

# cached DIR COMMAND... runs COMMAND... DIR to fill DIR, unless that has succeeded before, and prints DIR.
cached() {
	locked "$1.lock" fill_once "$@" >&2 || return
	echo "$1"
}

fill_once() {
	[[ -e $1/.complete ]] && return
	rm -rf "$1"
	"${@:2}" "$1" && touch "$1/.complete"
}

# conda_prefix SPEC... prints the folder of an environment that holds these conda-forge packages.
conda_prefix() {
	cached "$cache/conda/${1%%[=<>]*}-$(digest <<<"$*")" conda_create "$@"
}

conda_create() {
	local specs=("${@:1:$#-1}") prefix=${!#}
	has micromamba || die "micromamba is needed to install ${specs[*]}"
	say "installing ${specs[*]} from conda-forge"
	quietly micromamba create -y -p "$prefix" --override-channels -c conda-forge "${specs[@]}" ||
		die "cannot install ${specs[*]}"
}

# maven_jars POM prints a folder that holds the jars of the POM's runtime dependencies.
maven_jars() {
	cached "$cache/maven/$(basename "$1" .xml)-$(digest <"$1")" maven_copy "$1"
}

maven_copy() {
	need_debian mvn maven || return
	say "fetching the jars of ${1##*/} with Maven"
	# Maven writes beside the POM, which must not happen in the checkout.
	mkdir -p "$2" && cp "$1" "$2/pom.xml" || return
	quietly mvn -B -q -f "$2/pom.xml" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$2" ||
		die "cannot fetch the jars of $1"
}

digest() { sha256sum | cut -c1-8; }
