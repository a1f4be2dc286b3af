# Holds an id's records of the total list until a collected record shows that they are wanted.
BEGIN { FS = "\t" }
$1 != id { id = $1; held = ""; listed = 0 }
{ line = substr($0, length(id) + 4) }
$2 == "a" { held = held "2\t" line "\n"; listed = 1; next }
listed { print held "1\t" line > "NotMissingEvidence.tsv"; held = ""; next }
{ print "1\t" line > "MissingEvidence.tsv" }
