-- How often each word occurs.

COPY (
    SELECT word, count(*)
    FROM (
        SELECT unnest(string_split(line, ' ')) AS word
        FROM read_csv(getenv('INPUT') || '/*', delim = '\x01', header = false, quote = '', escape = '', auto_detect = false,
                      columns = {line: 'VARCHAR'})
    )
    GROUP BY ALL ORDER BY word
) TO 'counts.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
