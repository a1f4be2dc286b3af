# shellcheck shell=bash
# Ports and background processes of one service, all recorded in its folder $state.
# shellcheck disable=SC2154 # scripts/services sets state.

# port LABEL prints a free TCP port, and the same one again until the service is taken down.
port() {
	local file=$state/$1.port candidate
	while [[ ! -s $file ]]; do
		# Below the kernel's ephemeral range, so that no outgoing connection takes it meanwhile.
		candidate=$((12000 + RANDOM % 20000))
		if ! grep -qs ":$(printf %04X "$candidate") " /proc/net/tcp /proc/net/tcp6 &&
			! grep -qsx "$candidate" "$state"/../*/*.port; then
			echo "$candidate" >"$file"
		fi
	done
	cat "$file"
}

# listening PORT succeeds if something listens on that TCP port.
listening() {
	grep -qsE ":$(printf %04X "$1") 0+:0000 0A " /proc/net/tcp /proc/net/tcp6
}

# birth PID prints when a live process started, which tells it from a later one with the same id.
birth() {
	local stat fields
	stat=$(cat "/proc/$1/stat" 2>/dev/null) || return
	read -ra fields <<<"${stat##*) }"
	# A zombie holds its ports and files until its last thread has gone.
	[[ ${fields[0]} != Z || ${fields[17]} -gt 1 ]] && echo "$(</proc/sys/kernel/random/boot_id)/${fields[19]}"
}

# running LABEL succeeds if the process started under that label is alive.
running() {
	local file=$state/$1
	[[ -s $file.pid && -s $file.birth && $(birth "$(<"$file.pid")") == "$(<"$file.birth")" ]]
}

# start LABEL COMMAND... runs a program in a process group of its own, unless it is running.
# Its id goes to $state/LABEL.pid and its output to $state/LABEL.log.
start() {
	running "$1" && return
	local file=$state/$1
	: >"$file.log"
	setsid "${@:2}" </dev/null >>"$file.log" 2>&1 9>&- &
	echo $! >"$file.pid"
	birth $! >"$file.birth" || true
	disown $!
}

# wait_until LABEL SECONDS COMMAND... waits for the command to succeed.
# It fails with the end of LABEL's log if that process dies or the time runs out.
wait_until() {
	local deadline=$((SECONDS + $2))
	until "${@:3}" >/dev/null 2>&1; do
		if ! running "$1" || ((SECONDS > deadline)); then
			tail -n 30 "$state/$1.log" >&2
			die "$1 did not become ready; see $state/$1.log"
		fi
		sleep 0.2
	done
}

# logged LABEL TEXT succeeds if the process has printed that text.
logged() { grep -qF -- "$2" "$state/$1.log"; }

# stop LABEL [SIGNAL] ends a process and its group, by force if it lasts ten seconds.
stop() {
	local deadline=$((SECONDS + 10)) signal=${2:-TERM}
	while running "$1"; do
		if ((SECONDS > deadline)); then signal=KILL; fi
		kill -s "$signal" -- "-$(<"$state/$1.pid")" 2>/dev/null || true
		signal=0
		sleep 0.1
	done
	rm -f "$state/$1".{pid,birth}
}

# running_labels prints the label of each live process.
running_labels() {
	local file label
	for file in "$state"/*.birth; do
		label=$(basename "$file" .birth)
		if running "$label"; then echo "$label"; fi
	done
}

# stop_all [SIGNAL] ends every process of the service.
stop_all() {
	local label
	for label in $(running_labels); do stop "$label" "$@"; done
}

# export_line NAME VALUE prints a line for the user's shell to evaluate.
export_line() { printf 'export %s=%q\n' "$1" "$2"; }

# export_path DIR prints a line that puts DIR first on PATH.
# shellcheck disable=SC2016 # The user's shell expands it.
export_path() { printf 'export PATH=%q:"$PATH"\n' "$1"; }
