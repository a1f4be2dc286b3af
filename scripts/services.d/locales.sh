# shellcheck shell=bash
# The locales en_US.UTF-8 and zh_CN.UTF-8, for tests that pipe through sort.
# SWITCHYARD_LOCALES names their folder; a test gives it to sort as LOCPATH.
# shellcheck disable=SC2154 # scripts/services sets cache.

up() {
	local folder
	# Compiled locales belong to one version of the C library.
	folder=$(cached "$cache/locales-$(getconf GNU_LIBC_VERSION | digest)" compile_locales)
	export_line SWITCHYARD_LOCALES "$folder"
}

compile_locales() {
	local name
	need_debian /usr/share/i18n/locales/zh_CN locales && mkdir -p "$1" || return
	for name in en_US zh_CN; do
		quietly localedef -i "$name" -f UTF-8 "$1/$name.UTF-8" || die "cannot compile the locale $name"
	done
}
