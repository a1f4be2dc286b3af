-- Logins per day, as rows of (month, day, count): 2018-03, 05, 13702.

COPY (
    SELECT strftime(day, '%Y-%m'), strftime(day, '%d'), logins
    FROM (
        SELECT ts::DATE AS day, count(*) AS logins
        FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                      columns = {user_id: 'BIGINT', ts: 'TIMESTAMP', ip: 'VARCHAR'})
        GROUP BY ALL
    )
    ORDER BY day
) TO 'day_number.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
