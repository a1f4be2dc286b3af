# shellcheck shell=bash
# What the mysql and mariadb services have in common.
# shellcheck disable=SC2154 # scripts/services sets state.

# Both servers run as root only when told to.
server_options=(--no-defaults "--datadir=$state/data")
if ((EUID == 0)); then server_options+=(--user=root); fi

# initialize COMMAND... makes the data folder and the administrator's option file, once.
initialize() {
	[[ -e $state/admin.cnf ]] && return
	local password port
	password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
	port=$(port server)
	rm -rf "$state/data"
	quietly "$@" || die "cannot initialize $state/data"
	(
		umask 077
		echo "ALTER USER root@localhost IDENTIFIED BY '$password';" >"$state/init.sql"
		printf '%s\n' '[client]' host=127.0.0.1 "port=$port" user=root "password=$password" >"$state/admin.cnf"
	)
}

# serve SERVER [OPTION...] starts the server with its default settings, on loopback.
serve() {
	# MySQL would take a killed server that nobody has reaped yet for the socket's owner.
	running server || rm -f "$state/sock.lock"
	start server "$1" "${server_options[@]}" --bind-address=127.0.0.1 --port="$(port server)" \
		--socket="$state/sock" --init-file="$state/init.sql" "${@:2}"
	wait_until server 120 logged server 'ready for connections'
}

# The data is about to be deleted, so a clean shutdown would only take longer.
down() { stop_all KILL; }
