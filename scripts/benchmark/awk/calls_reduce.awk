# Sums sorted calls by day, and rolls days up into months and months into years.
BEGIN { FS = OFS = "\t" }

$2 != day || $1 != caller {
	if (NR > 1) end_day($1 != caller, $2)
	caller = $1; day = $2
}
{ day_seconds += $3; day_calls++ }
END { if (NR > 0) end_day(1) }

function end_day(last, next_day) {
	print caller, day, day_seconds, day_calls > "call_data_d.tsv"
	month_seconds += day_seconds; month_calls += day_calls; day_seconds = day_calls = 0

	if (!last && substr(next_day, 1, 7) == substr(day, 1, 7)) return
	print caller, substr(day, 1, 7), month_seconds, month_calls > "call_data_m.tsv"
	year_seconds += month_seconds; year_calls += month_calls; month_seconds = month_calls = 0

	if (!last && substr(next_day, 1, 4) == substr(day, 1, 4)) return
	print caller, substr(day, 1, 4), year_seconds, year_calls > "call_data_y.tsv"
	year_seconds = year_calls = 0
}
