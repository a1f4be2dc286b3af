-- Views and time per page, whose addresses are long and much alike.

COPY (
    SELECT page, count(*), sum(millis)::BIGINT
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {page: 'VARCHAR', millis: 'INTEGER'})
    GROUP BY ALL ORDER BY page
) TO 'long_keys.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
