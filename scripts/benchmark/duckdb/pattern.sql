-- Hits and bytes per day and status, from a web log.

COPY (
    -- Going through the epoch gives the day in UTC without the slower calendar of the ICU extension.
    SELECT make_timestamp(epoch_us(strptime(hit.time, '%d/%b/%Y:%H:%M:%S %z')))::DATE, hit.status::INTEGER,
           count(*), sum(hit.bytes::INTEGER)::BIGINT
    FROM (
        SELECT regexp_extract(line, '^\S+ \S+ \S+ \[([^\]]+)\] "[^"]*" (\d+) (\d+)', ['time', 'status', 'bytes']) AS hit
        FROM read_csv(getenv('INPUT') || '/*', delim = '\x01', header = false, quote = '', escape = '', auto_detect = false,
                      columns = {line: 'VARCHAR'})
    )
    GROUP BY ALL ORDER BY 1, 2
) TO 'pattern.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
