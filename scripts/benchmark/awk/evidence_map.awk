# Prints id, tag and line. The collected file comes first. Records of the total list get the tag
# that sorts first, so the reducer knows whether an id is in it before it meets a collected record.
BEGIN { FS = OFS = "\t" }
NR == FNR { print $2, "b", $0; next }
{ print $3, "a", $0 }
