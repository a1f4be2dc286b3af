-- Distinct users per day.

COPY (
    SELECT day, count(DISTINCT user_id)
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {user_id: 'BIGINT', day: 'DATE', ip: 'VARCHAR'})
    GROUP BY ALL ORDER BY day
) TO 'count_distinct.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
