-- Talk time per day, in a folder for each phone.

-- One file for each phone, written in one go.
SET partitioned_write_max_open_files = 1000;

COPY (
    SELECT caller, day, sum(duration)::BIGINT, count(*)
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {caller: 'BIGINT', callee: 'BIGINT', day: 'DATE', duration: 'INTEGER'})
    GROUP BY ALL
) TO '.' (DELIMITER '\t', HEADER false, QUOTE '', PARTITION_BY caller, WRITE_PARTITION_COLUMNS true,
          FILENAME_PATTERN 'calls-r-0000{i}', FILE_EXTENSION 'tsv');
