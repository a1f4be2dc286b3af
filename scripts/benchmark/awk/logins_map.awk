# There are few days, so they are counted here and next to nothing is sorted.
BEGIN { FS = OFS = "\t" }
{ logins[substr($2, 1, 10)]++ }
END { for (day in logins) print day, logins[day] }
