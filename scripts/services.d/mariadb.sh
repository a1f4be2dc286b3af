# shellcheck shell=bash
# MariaDB from Debian. SWITCHYARD_MARIADB names its administrator's option file.
# shellcheck disable=SC2154 # scripts/services sets state and scripts.

# shellcheck source=scripts/lib/sql-server.sh
source "$scripts/lib/sql-server.sh"

up() {
	local PATH=$PATH:/usr/sbin
	# The core packages hold the programs and set up no system service.
	need_debian mariadbd mariadb-server-core mariadb-client-core
	initialize mariadb-install-db "${server_options[@]}" --skip-test-db
	serve mariadbd
	export_line SWITCHYARD_MARIADB "$state/admin.cnf"
}
