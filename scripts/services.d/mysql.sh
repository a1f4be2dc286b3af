# shellcheck shell=bash
# MySQL from conda-forge. SWITCHYARD_MYSQL names its administrator's option file.
# shellcheck disable=SC2154 # scripts/services sets state and scripts.

# shellcheck source=scripts/lib/sql-server.sh
source "$scripts/lib/sql-server.sh"

up() {
	local prefix
	prefix=$(conda_prefix 'mysql-server>=8')
	initialize "$prefix/bin/mysqld" "${server_options[@]}" --initialize-insecure
	serve "$prefix/bin/mysqld" --mysqlx=OFF
	export_line SWITCHYARD_MYSQL "$state/admin.cnf"
}
