# The one mapper has printed each day once.
BEGIN { FS = OFS = "\t" }
{ print substr($1, 1, 7), substr($1, 9, 2), $2 > "day_number.tsv" }
