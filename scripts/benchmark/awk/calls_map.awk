# One line for each call, at the finest grain; the reducer derives months and years.
BEGIN { FS = OFS = "\t" }
{ print $1, substr($3, 1, 10), $4 }
